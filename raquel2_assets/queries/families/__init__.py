"""One module a family. Each gives the SQL and the English of its templates, and the facts to ask them about."""

import pkgutil
from importlib import import_module

from raquel2_assets.queries.family import Family

FAMILIES: tuple[Family, ...] = tuple(
    import_module(f"{__name__}.{module.name}").FAMILY for module in pkgutil.iter_modules(__path__)
)

VALUE_FIRST_FAMILIES = ("conjunction", "multi_hop", "reverse", "shared_value")
"""Their questions go from a value to its subject."""
