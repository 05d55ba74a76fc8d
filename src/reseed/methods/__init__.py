"""Clustering methods, each a scikit-learn estimator.

Every `Clusterer` that a module of this package lists in its `__all__` is exported here, and
from `reseed`, so that a new method changes no other file.
"""

from importlib import import_module
from pkgutil import iter_modules

from reseed.geometry import Geometry

__all__ = ["Geometry"]

for _found in iter_modules(__path__):
    _module = import_module(f"{__name__}.{_found.name}")
    for _name in getattr(_module, "__all__", ()):
        globals()[_name] = getattr(_module, _name)
        __all__ += [_name]
