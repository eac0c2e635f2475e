"""From a source (a file, a DataFrame or arrays) to a result, one module for each fit."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"decay": ["fit_decay"], "identification": ["identify"]}
)
