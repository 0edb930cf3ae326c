"""Calls the pantry with every type of its spec. The argument names a file to write."""

import copy
import pickle
import sys

import pantry
from pantry import Cook, Fridge, Item, Shelf


class Boiler(Cook):
    def prepare(self, item: Item) -> str:
        return f"boiled {item.name}"


class Boaster(Cook):
    def __init__(self, word: str) -> None:
        super().__init__()
        self.word = word

    def prepare(self, item: Item) -> str:
        return f"{self.word} {super().prepare(item)}"


def burn(item: Item) -> bool:
    raise OverflowError("burnt")


def shortage(shelf: Shelf, name: str) -> str:
    try:
        return str(shelf.take(name, 5))
    except pantry.ShortageError as error:
        return str(error)


print("limits:", pantry.tally(2**63 - 1), pantry.tally(-(2**63)), pantry.tally())
try:
    pantry.tally(2**63 - 1, 1)
except ValueError as error:
    print("overflow:", error)
print(f"strings: [{pantry.shout('')}] [{pantry.shout('crème 寿司 🍮')}] [{pantry.shout()}]")
print(f"keywords: {pantry.case('wine')}; {pantry.case('ale', lambda_=6, end=False, data='100 g')}")
print("bytes:", *pantry.barcode(bytes([1, 0, 255])))
print("map:", pantry.tag(year=1999, jam=2))
print("any:", pantry.hand_back("seven"))
with pantry.imperial():
    ounces = pantry.weigh(56.7)
print("scope:", ounces, pantry.weigh(56.7))
print("array:", *pantry.baking.totals([[1, 2, 3], [4, 5, 6]], along=0))
print("shape:", *pantry.baking.cut((8, 9), pieces=(2, None)))

shelf = Shelf("low", [Item("egg", 2), Item("flour", 9, "100 g", end=30)])
shelf.put(Item("sugar", 3, "cuillère"))
shelf.label = "top"
flour, egg = shelf.get(1), shelf.get("egg")
assert flour and egg
print("optional:", flour.name, flour.end, egg.end or "nothing", shelf.get("tea") or "nothing")
print("union:", shelf.find("egg").name, "other" if shelf.find("tea") is True else "?")
least, most = shelf.extremes()
print("records:", least.name, most.name, shelf.by_name()["sugar"].unit)
print("callback:", *shelf.where(if_=lambda item: item.count > 2))
try:
    shelf.where(burn)
except OverflowError as error:
    print("thrown:", error)
try:
    shelf.take("egg", count=0)
except pantry.InvalidValueError as error:
    bound = "at least 1" if "at least 1" in str(error) else "?"
    print(f"errors: {shortage(shelf, 'egg')}; {shortage(shelf, 'caviar')}; {bound}")
shelf.save(sys.argv[1])
try:
    Shelf.load(sys.argv[1] + ".absent")
except OSError:
    print(f"file: {Shelf.load(sys.argv[1])}; missing")
fridge = Fridge(2.5, "door", [Item("milk", 1)])
print(f"subclass: {Cook()(fridge)}; {Boiler().serve(fridge)}; {fridge.degrees}")

fridge.degrees = 6.5
print("attribute:", fridge.degrees)
fridge.notes.append("buy milk")
fridge.prices["milk"] = 90
try:
    fridge.names.append("tea")
except TypeError:
    print(f"live: {fridge.notes[0]}; {fridge.prices['milk']}; names are fixed")
boaster = Boaster("very")
print("inherited:", boaster.serve(fridge))
fridge.below, shelf.below = shelf, fridge
upper, lower, cook = copy.deepcopy((fridge, shelf, boaster))
fridge.label, boaster.word = "emptied", "hardly"
sharing = "shared" if upper.below is lower and lower.below is upper else "?"
print(f"copy: {upper.label} {lower.label}; {sharing}; {cook.serve(upper)}")
upper, lower = pickle.loads(pickle.dumps((upper, lower)))
print(f"bytes: {upper.label} {upper.notes[0]}; {'shared' if upper.below is lower else '?'}")
