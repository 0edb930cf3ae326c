"""Odd jobs at the kitchen counter."""

from pantry_runtime.abi import caller

_GRAMS_IN_AN_OUNCE = 28.35


class _Imperial(caller.Scope):
    pass


def tally(counts: list[int]) -> int:
    return sum(counts)


def shout(text: str) -> str:
    return text.upper()


def crate(class_: str, lambda_: int, end: bool | None, data: str) -> str:
    return f"{class_} {lambda_} {end} {data}"


def barcode(code: bytes) -> bytes:
    return code[::-1]


def tag(tags: dict[str, int]) -> str:
    return " ".join(f"{name}={value}" for name, value in sorted(tags.items()))


def hand_back(value: object) -> object:
    return value


def weigh(grams: float) -> str:
    if isinstance(caller.current.scope, _Imperial):
        return f"{grams / _GRAMS_IN_AN_OUNCE:g} oz"
    return f"{grams:g} g"


def imperial() -> caller.Scope:
    return _Imperial()
