"""Module paths of earlier releases, which programs and downloaded notebooks still import."""

import importlib
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old path, and the modules that now hold its names. A package's row serves its modules too.
MOVED = {
    "assignment": ["course.assignment"],
    "bench": ["course.bench"],
    "book_copy": ["course.book_copy"],
    "book_inputs": ["course.book_inputs"],
    "data.actuator": ["course.actuator"],
    "data.asimpledog": ["course.asimpledog"],
    "data.estimate": ["data.result"],
    "data.hard_friction": ["data.constants"],
    "data.pendulum": ["course.pendulum", "data.constants"],
    "decay_study": ["course.decay_study"],
    "errors": ["data.errors"],
    "excitation": ["control.excitation"],
    "fit.identify.published": ["course.published"],
    "gains": ["control.gains"],
    "labs": ["course.labs"],
    "motor": ["models.motor", "control.spring"],
    "motor_files": ["api.ramp", "api.load_cell"],
    "planning": ["control.planning"],
    "plots": ["course.figures"],
    "plots.decay": ["report.plots.decay"],
    "plots.identify": ["report.plots.identify"],
    "plots.style": ["report.plots.style", "report.plots.palette"],
    "recordings": ["course.recordings"],
    "rig": ["course.rig"],
}


def _homes(name: str) -> list[str]:
    package, _, path = name.partition(".")
    folder, dot, rest = path.partition(".")
    homes = MOVED.get(path) or [home + dot + rest for home in MOVED.get(folder, [])]
    return [f"{package}.{home}" for home in homes] if package == "jointlab" else []


class MovedModules:
    """An import hook that answers an old path with a module of the very same objects."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if not (homes := _homes(name)):
            return None
        modules = [importlib.import_module(home) for home in homes]
        return ModuleSpec(name, self, loader_state=modules, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in module.__spec__.loader_state:  # type: ignore[union-attr]
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("_")})
