"""Uses each of the almanac's types."""

import itertools
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone

import almanac
from almanac import Dial, Diary, Region, Warden


def shown(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")[:-3]


def numbers(array: Iterable[float]) -> str:
    return " ".join(f"{each:g}" for each in array)


print(f"constants: {almanac.FREEZING_POINT}, {len(almanac.SEASONS)} seasons")

dawn = datetime(2031, 3, 1, 8, 30, 0, 250_000, timezone(timedelta(hours=2)))
diary = Diary()
diary.note(dawn, 4.5)
diary.note(dawn + timedelta(days=1), -1.5)
print("iterator:", ", ".join(f"{shown(each.taken)} {each.degrees}" for each in diary))
print("endless iterator:", shown(next(itertools.islice(almanac.days_from(dawn), 2, None))))
print("callback with times:", shown(almanac.next_due(dawn, lambda last: last + timedelta(hours=1))))

lowest, highest = diary.extremes()
print(f"tuple: {lowest.degrees} to {highest.degrees}")
sums = almanac.tally([("hail", 2), ("rain", 7), ("hail", 3), ("rain", 101)])
print("pairs:", ", ".join(f"{label} {total} {count}" for label, total, count in sums))

with diary.draft() as before:
    diary.note(dawn, 9)
print(f"context: {before} before, kept {len(list(diary))}")
try:
    with diary.draft():
        diary.note(dawn, 10)
        raise LookupError("mine")
except LookupError as error:
    print(f"failed context: {error}, kept {len(list(diary))}")
with diary:
    inside = "open" if diary.is_open else "closed"
print(f"object as context: {inside} inside, {'open' if diary.is_open else 'closed'} after")

north = Region("north", [Region("cape", [])], Warden("Al", deputy=Warden("Bo")))
isle = almanac.in_capitals(Region("isle", [north]))
(north,) = isle.parts
print(f"recursive record: {isle.name} > {north.name} > {north.parts[0].name},", end=" ")
print(north.warden.deputy.name)

grid = [[1, 2, 3], [4, 5, 6]]
print(f"typed array: {numbers(almanac.totals(grid))} | {numbers(almanac.totals(grid, along=1))}")
counted = almanac.numbered((2, 3))
rows, columns = counted.shape
print(f"axis order: {rows} x {columns}, element {counted[0, 2]} ends the first row")
print("wet days:", almanac.count_wet_days([0, 200]))

found = [almanac.warmest(each) for each in ([diary, Dial(30)], [diary, Dial(0)], [])]
assert found[1] is diary and isinstance(found[2], almanac.Thermometer)
print("interface:", ", ".join(f"{each.label} {each.measure()}" for each in found))

try:
    diary.note(dawn, 99)
except almanac.TooHotError as error:
    low, high = error.limits
    at = shown(error.rejected.taken)
    print(f"error fields: {error.degrees} outside {low} to {high}, at {at}")

print("deprecated:", almanac.to_kelvin(1))
