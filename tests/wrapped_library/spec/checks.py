from collections import Counter

from hypothesis import strategies as st

from mxloom_conformance.libraries import examples, model, rule

examples("Tree.new", variety=["pippin", "russet"])
examples("checksum", {"data": b"apple", "value": 7}, data=st.binary(max_size=4))


@model("Basket")
class Basket:
    """A basket counts as a `Counter` does."""

    def __init__(self):
        self._counts = Counter()

    def put(self, name, count):
        self._counts[name] += count

    def counts(self):
        return dict(self._counts)

    def size(self):
        return len(self._counts)


@rule(grams=st.floats(1, 1000))
def picking_gives_what_grew(api, grams):
    """A fruit keeps its weight."""
    tree = api.Tree("pippin").grow({"name": "apple", "grams": grams})
    tree.ripen({"sunny": True, "degrees": 20})
    assert tree.pick().grams == grams
