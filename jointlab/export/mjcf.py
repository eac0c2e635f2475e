"""MJCF text, and the model with one joint that the exports and the benches share."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np

from jointlab.data.constants import SOLIMP

_WIDTH = 72  # so that a joint, three elements deep, fits in 80 columns


def element(tag: str, *children: str, **attributes: Any) -> str:
    """An XML element. An attribute is text, one or more numbers, or None to leave it out."""
    lines = [f"<{tag}"]
    for name, value in attributes.items():
        if value is None:
            continue
        if not isinstance(value, str):
            numbers = (np.ravel(value) + 0.0).tolist()  # so that none is "-0"
            value = " ".join(repr(number).removesuffix(".0") for number in numbers)
        attribute = f" {name}={quoteattr(value)}"
        if len(lines[-1] + attribute) > _WIDTH:
            lines.append(" " * (len(tag) + 1))
        lines[-1] += attribute
    opening, inner = "\n".join(lines), "\n".join(filter(None, children))
    return f"{opening}>\n{textwrap.indent(inner, '  ')}\n</{tag}>" if inner else f"{opening}/>"


def readable(xml: str) -> str:
    """The same text with its numbers cut to twelve digits, for a model that people read."""
    return re.sub(r"\d+\.\d+(e[-+]\d+)?", lambda number: f"{float(number[0]):.12g}", xml)


def hard_friction(step: float) -> dict[str, Any]:
    """The attributes that keep a stuck joint from creeping, at this time step."""
    return {"solreffriction": (2 * step, 1), "solimpfriction": SOLIMP}


def inertial(inertia: float, mass: float = 1.0, depth: float = 0.0) -> str:
    """A `mass` at `depth` below the joint, with `inertia` about any axis through its centre."""
    return element("inertial", pos=(0, 0, -depth), mass=mass, diaginertia=[inertia] * 3)


def one_joint(joint: Mapping[str, Any], *body: str, after: str = "", **option: Any) -> str:
    """A model with one `body` on a hinge about y, which `joint` gives attributes.

    `after` is what follows the bodies, such as actuators. `option` holds MuJoCo's options.
    """
    hinge = element("joint", **{"name": "hinge", "axis": "0 1 0", **joint})
    world = element("worldbody", element("body", hinge, *body, name="bar"))
    return element("mujoco", element("option", **option), world, after)
