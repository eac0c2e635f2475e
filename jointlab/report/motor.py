"""What the fit of a ramp or a load cell adds to a report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from jointlab.report.tables import Listing

if TYPE_CHECKING:  # it would load SymPy for every report
    from jointlab.models.motor_fit import MotorFit


def _signal(fit: "MotorFit") -> tuple[str, str]:
    return ("angle", "rad") if fit.model == "ramp" else ("reading", "N·m")


def verdict(fit: "MotorFit") -> str:
    name, unit = _signal(fit)
    return f"The model misses the {name} by {np.std(fit.measured - fit.fitted):.3g} {unit} RMS."


def tables(fit: "MotorFit") -> list[Listing]:
    return []


def record(fit: "MotorFit") -> dict[str, Any]:
    return {"motor": fit.motor}


def figures(fit: "MotorFit") -> Iterator[tuple[str, str, Any]]:
    from jointlab.report.plots.palette import GREY
    from jointlab.report.plots.style import finish, panels

    _, (above, below) = panels(2, sharex=True, height_ratios=(2, 1))
    above.plot(fit.command, fit.measured, ".", color=GREY, label="measured")
    above.plot(fit.command, fit.fitted, ".", ms=2, label="fit")
    below.plot(fit.command, fit.measured - fit.fitted, ".", color=GREY)
    above.set(ylabel="{} ({})".format(*_signal(fit)))
    figure = finish(below, "command (N·m)", f"residual ({_signal(fit)[1]})")
    caption = "A pattern in the residuals is something that the model lacks."
    yield "The data and the fit", caption, figure
