"""What the fit of a whole robot adds to a report."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from jointlab.data import PARAMETERS, Estimate
from jointlab.data.identification import Score
from jointlab.data.robot import TERMS, RobotFit, RobotJoint
from jointlab.report.tables import Listing, bracketed

_WRITTEN = TERMS[:3]  # what a model's file holds


@dataclass(frozen=True)
class Errors:
    """How errors of the `scored` signal are shown, for these `joints`."""

    scored: str
    joints: Collection[RobotJoint]

    @property
    def scale(self) -> float:
        return 1.0 if self.scored == "torque" else 1000.0

    @property
    def si_unit(self) -> str:
        return self._unit(("N·m", "N") if self.scored == "torque" else ("rad", "m"))

    @property
    def unit(self) -> str:
        return self.si_unit if self.scored == "torque" else self._unit(("mrad", "mm"))

    def _unit(self, units: tuple[str, str]) -> str:
        return " or ".join(units[linear] for linear in sorted({j.linear for j in self.joints}))

    def number(self, score: Score | None) -> str:
        return "" if score is None else _three_digits(self.scale * score.mae)

    def compared(self, logs: str, before: Score | None, after: Score | None) -> str:
        return (
            f"On {logs}, the error is {self.number(before)} {self.unit} with the model as given, "
            f"and {self.number(after)} as fitted."
        )

    @property
    def meaning(self) -> str:
        if self.scored == "torque":
            return "These are mean errors of the filtered torque, while a joint slides."
        return "These are mean errors of position, in a MuJoCo replay of the commands."


def _three_digits(number: float) -> str:
    return f"{number:.0f}" if number >= 99.95 else f"{number:#.3g}"


def errors_of(result: RobotFit) -> Errors:
    return Errors(result.scored, result.joints.values())


def _unit(term: str, joint: RobotJoint) -> str:
    return PARAMETERS[term].unit_on(linear=joint.linear)


def _estimates(joint: RobotJoint) -> dict[str, Estimate]:
    """A joint that was not measured has the model's values, and the logs set no bound on them."""
    return joint.parameters or {
        term: Estimate(joint.given.get(term, 0.0), -math.inf, math.inf, _unit(term, joint))
        for term in TERMS
    }


def record(result: RobotFit) -> dict[str, Any]:
    files = [source.name for source in result.sources if source.use == "fit"]
    joints = {
        name: {"measured": one.measured, "parameters": _estimates(one), "given": one.given}
        | {"before": one.before, "fit": one.fit}
        for name, one in result.joints.items()
    }
    scores = ("before", "fit", "full", "validation_before", "validation")
    return {
        "file": files[0] if files else result.name,
        "files": files,
        "robot": result.name,
        "joints": joints,
        "links": result.links,
        "scored": result.scored,
        "unit": errors_of(result).si_unit,
        **{name: getattr(result, name) for name in scores},
    }


def verdict(result: RobotFit) -> str:
    errors = errors_of(result)
    words = [errors.compared("the fitted logs", result.before, result.fit)]
    if result.validation:
        scores = result.validation_before, result.validation
        words.append(errors.compared("the validation logs", *scores))
    return " ".join([*words, errors.meaning, "Brackets hold 95 % intervals."])


def parameter_table(result: RobotFit) -> Listing:
    """Hinges first and then slides, each under a row with their units."""
    rows: list[tuple[str, ...]] = [("joint", *_WRITTEN, "error", "error")]
    for linear in sorted({joint.linear for joint in result.joints.values()}):
        joints = {name: one for name, one in result.joints.items() if one.linear == linear}
        errors, first = Errors(result.scored, joints.values()), next(iter(joints.values()))
        rows.append(("", *(_unit(term, first) for term in _WRITTEN), errors.unit, errors.unit))
        for name, joint in joints.items():
            cells = ["not measured", "", ""]
            if joint.measured:
                cells = [bracketed(joint.parameters[term]) for term in _WRITTEN]
            rows.append((name, *cells, errors.number(joint.before), errors.number(joint.fit)))
    rows[0] = (*rows[0][:-2], "before", "after")
    return Listing(rows, "Each joint's values and mean error", gap=2)


def tables(result: RobotFit) -> Iterator[Listing]:
    rows = [("not in a model's file", "value", "unit")]
    for name, one in result.parameters.items():
        if name == "delay" or (name.endswith(".offset") and one.low * one.high > 0):
            rows.append((" ".join(name.rsplit(".", 1)), bracketed(one), one.unit))
    if len(rows) > 1:
        yield Listing(rows, "Any delay, and clear offsets", gap=2)
    given: list[tuple[str, ...]] = [("joint", *_WRITTEN)]
    given += [
        (name, *(f"{joint.given[term]:.4g} {_unit(term, joint)}" for term in _WRITTEN))
        for name, joint in result.joints.items()
    ]
    yield Listing(given, "What the model had, and a joint that is not measured keeps", detail=True)
    if result.links:
        yield _links(result)
    if result.sources:
        sources = [(one.name, one.use, one.sha256 or "") for one in result.sources]
        yield Listing([("file", "use", "SHA-256"), *sources], "What it came from", detail=True)


def _links(result: RobotFit) -> Listing:
    rows = [("link", "mass (kg)", "centre of mass (mm)")]
    for name, link in result.links.items():
        centre = ", ".join(f"{1000 * x:z.1f}" for x in link.centre)
        rows.append((name, f"{link.mass:.4g}", centre))
    return Listing(rows, "The corrected links, of which only combinations are measured", True)


def figures(result: RobotFit) -> Iterator[tuple[str, str, Any]]:
    """A saved fit has no curves, and so no figures."""
    if not result.traces:
        return
    from jointlab.report.plots import robot as plots

    errors = errors_of(result)
    for logs, traces in {"fitted": result.traces, "validation": result.validation_traces}.items():
        if traces:
            figure = plots.plot_errors(result, traces, errors.scale, errors.unit)
            yield f"The error of each joint, on the {logs} logs", errors.meaning, figure
    how = (
        " Above, each point is the torque that the links, the armature and the offset leave. In the"
        " middle are the seconds in which the signal changes most. Below is the error over all the"
        " fitted logs, end to end."
    )
    for name, joint in result.joints.items():
        if joint.measured:
            own = Errors(result.scored, [joint])
            figure = plots.plot_joint(result, name, own.si_unit, own.scale, own.unit)
            yield name, _changes(joint) + how, figure
            how = ""


def _changes(joint: RobotJoint) -> str:
    changes = [
        f"{term} {joint.given[term]:.3g} → {joint.parameters[term].value:.3g} {_unit(term, joint)}"
        for term in _WRITTEN
    ]
    return f"As given → as fitted: {', '.join(changes)}."
