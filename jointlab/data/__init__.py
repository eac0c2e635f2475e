"""Plain records, the parameter table, errors and notices. The stub lists those in wide use."""

import lazy_loader

# One at a time, so that a page's saved run depends only on the records that it used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
