"""What the fit of a driven joint adds to a report."""

from collections.abc import Iterator
from typing import Any

from jointlab.data import Identification
from jointlab.data.identification import Score
from jointlab.report.tables import Listing

_LOGS_IN_A_FIGURE = 4
_RUNG_FIELDS = ("model", "extras", "fit", "held_out", "scatter", "chosen")


def record(result: Identification) -> dict[str, Any]:
    files = [trace.log.name for trace in result.traces]
    return {
        "file": files[0],
        "files": files,
        "fit": result.fit,
        "validation": result.validation,
        "ladder": [{name: getattr(rung, name) for name in _RUNG_FIELDS} for rung in result.ladder],
    }


def _missed(score: Score, kind: str = "") -> str:
    return f"by {1000 * score.mae:.3g} mrad{kind} (RMS {1000 * score.rmse:.3g})"


def verdict(result: Identification) -> str:
    fitted = _missed(result.fit, " on average")
    opening = f"Run freely from the first sample, the model misses the fitted logs {fitted}"
    if result.validation is None:
        return f"{opening}. Give `validate` a log that the fit has not seen, to test it."
    return f"{opening}, and the validation logs {_missed(result.validation)}."


def tables(result: Identification) -> Iterator[Listing]:
    if result.ladder:
        rungs = [("model", "fit (mrad)", "held out (mrad)", "scatter (mrad)")]
        rungs += [
            (
                f"{rung.label} (chosen)" if rung.chosen else rung.label,
                f"{1000 * rung.fit:.3g}",
                f"{1000 * rung.held_out:.3g}",
                f"{1000 * rung.scatter:.2g}",
            )
            for rung in result.ladder
        ]
        yield Listing(rungs, "The ladder of models, by mean absolute error")
    errors = [("log", "use", "mean absolute (mrad)", "RMS (mrad)")]
    errors += [
        (trace.log.name, use, f"{1000 * trace.score.mae:.3g}", f"{1000 * trace.score.rmse:.3g}")
        for use, traces in (("fit", result.traces), ("validation", result.validation_traces))
        for trace in traces
    ]
    yield Listing(errors, "The error on each log", detail=True)


def figures(result: Identification) -> Iterator[tuple[str, str, Any]]:
    from jointlab.report.plots import identify as plots

    for use, traces in (("Validation", result.validation_traces), ("Fitted", result.traces)):
        for first in range(0, len(traces), _LOGS_IN_A_FIGURE):
            some = traces[first : first + _LOGS_IN_A_FIGURE]
            caption = "The model gets the commands alone, never the measured angle after the first."
            yield f"{use} logs and the model", caption, plots.plot_traces(some)
            caption = "Measured minus simulated. A pattern is something that the model lacks."
            yield f"{use} logs: residuals", caption, plots.plot_residuals(some)
    if result.ladder:
        caption = (
            "A richer model is chosen only if its held-out error falls by more than the scatter."
        )
        yield "The ladder of models", caption, plots.plot_ladder(result.ladder)
