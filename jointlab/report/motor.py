"""What the fit of a ramp or a load cell adds to a report."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from jointlab.report.tables import Listing

# A `MotorFit`, whose module is not imported: it would load SymPy for every report.
MotorFit = Any


def _signal(fit: MotorFit) -> tuple[str, str]:
    return ("angle", "rad") if fit.model == "ramp" else ("reading", "N·m")


def verdict(fit: MotorFit) -> str:
    name, unit = _signal(fit)
    return f"The model misses the {name} by {np.std(fit.measured - fit.fitted):.3g} {unit} RMS."


def tables(fit: MotorFit) -> list[Listing]:
    return []


def record(fit: MotorFit) -> dict[str, Any]:
    return {"motor": fit.motor}


def figures(fit: MotorFit) -> Iterator[tuple[str, str, Any]]:
    from jointlab.report.plots.style import GREY, legend_above, panels

    figure, (above, below) = panels(2, sharex=True, height_ratios=(2, 1))
    above.plot(fit.command, fit.measured, ".", color=GREY, label="measured")
    above.plot(fit.command, fit.fitted, ".", ms=2, label="fit")
    below.plot(fit.command, fit.measured - fit.fitted, ".", color=GREY)
    above.set(ylabel="{} ({})".format(*_signal(fit)))
    below.set(xlabel="command (N·m)", ylabel=f"residual ({_signal(fit)[1]})")
    legend_above(figure)
    yield (
        "The data and the fit",
        "A pattern in the residuals is something that the model lacks.",
        figure,
    )
