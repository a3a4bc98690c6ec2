"""The repr of the library's result types."""


def describe(name: str, value: object) -> str:
    fields = [key for key, kind in vars(type(value)).items() if isinstance(kind, property)]
    return f"{name}({', '.join(f'{key}={getattr(value, key)!r}' for key in fields)})"
