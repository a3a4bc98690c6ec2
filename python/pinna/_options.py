"""Converts keyword arguments to the library's option structs."""

import os
from collections.abc import Mapping
from typing import TypeVar

StrPath = str | os.PathLike[str]
_Struct = TypeVar("_Struct")


def filled(struct: _Struct, values: Mapping[str, object]) -> _Struct:
    """Sets `values` on `struct` and returns it. None leaves an option at its default."""
    for name, value in values.items():
        if not hasattr(struct, name):
            known = ", ".join(key for key in dir(struct) if not key.startswith("_"))
            raise TypeError(f"there is no option {name!r}; there are {known}")
        if isinstance(value, str) and isinstance(getattr(struct, name), list):
            raise TypeError(f"the option {name} takes a list of strings, not one string")
        if name == "speakers" and type(value) is int:
            value = str(value)
        try:
            if value is not None:
                setattr(struct, name, os.fspath(value) if isinstance(value, os.PathLike) else value)
        except TypeError:
            raise TypeError(f"the option {name} cannot be {value!r:.60}") from None
    return struct
