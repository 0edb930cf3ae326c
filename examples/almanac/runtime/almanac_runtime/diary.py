"""Objects with state."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

LIMITS = (-90, 60)
Reading = tuple[datetime, float]


class ImplausibleError(ValueError):
    def __init__(self, degrees: float) -> None:
        super().__init__(f"{degrees} degrees cannot be")
        self.degrees, self.limits = degrees, LIMITS


class TooHotError(ImplausibleError):
    def __init__(self, taken: datetime, degrees: float) -> None:
        super().__init__(degrees)
        self.rejected = (taken, degrees)


class Thermometer:
    label = "spare"

    def measure(self) -> float:
        return 0.0


class Dial(Thermometer):
    label = "dial"

    def __init__(self, degrees: float) -> None:
        self._degrees = degrees

    def measure(self) -> float:
        return self._degrees


class Diary:
    """It has a thermometer's members, without being a subclass."""

    label = "diary"

    def __init__(self) -> None:
        self._readings: list[Reading] = []
        self.is_open = False

    @property
    def pages(self) -> int:
        return len(self._readings)

    def measure(self) -> float:
        return self._readings[-1][1]

    def note(self, taken: datetime, degrees: float) -> None:
        if degrees > LIMITS[1]:
            raise TooHotError(taken, degrees)
        if degrees < LIMITS[0]:
            raise ImplausibleError(degrees)
        self._readings.append((taken, degrees))

    def __iter__(self) -> Iterator[Reading]:
        return iter(self._readings)

    def extremes(self) -> tuple[Reading, Reading]:
        ordered = sorted(self._readings, key=lambda reading: reading[1])
        return ordered[0], ordered[-1]

    @contextmanager
    def draft(self) -> Iterator[int]:
        count = len(self._readings)
        try:
            yield count
        except Exception:
            del self._readings[count:]
            raise

    def __enter__(self) -> None:
        self.is_open = True

    def __exit__(self, *exception: object) -> None:
        self.is_open = False


def warmest(thermometers: list[Thermometer | Diary]) -> Thermometer | Diary:
    return max(thermometers, key=lambda each: each.measure(), default=Thermometer())


def days_from(first: datetime) -> Iterator[datetime]:
    return (first + timedelta(days=number) for number in itertools.count())
