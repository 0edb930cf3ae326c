"""The suite keeps the protocol's promises, on which statically typed drivers rely."""

import json

import pytest

from mxloom_conformance.forms import load_forms
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.runner import run_target
from mxloom_generator.loader import load_library
from mxloom_generator.model import Typing
from mxloom_generator.typesystem import Category, ListOf, MapOf, Named, OptionalOf, Primitive
from mxloom_toolchain import layout

TAGS = {Primitive.FLOAT: "float", Primitive.BYTES: "bytes", Primitive.ARRAY: "array"}
WRONG_ON_PURPOSE = {
    ("cpu", "device_id", '"1"'),
    ("kvstore.create", "name", "5"),
    ("KVStore.init", "key", '{"float": "3ff8000000000000"}'),
    ("Trainer.new", "params", '"a"'),
}


def fits(library, wire, type_):
    def tagged(tag):
        return isinstance(wire, dict) and tag in wire

    match type_:
        case OptionalOf(item):
            return wire is None or fits(library, wire, item)
        case ListOf(item) if isinstance(wire, list):
            return all(fits(library, each, item) for each in wire)
        case ListOf(item, takes_lone_item):
            return takes_lone_item and fits(library, wire, item)
        case MapOf(key, value):
            return tagged("map") and all(
                fits(library, k, key) and fits(library, v, value) for k, v in wire["map"]
            )
        case Named(name, Category.UNION):
            return any(fits(library, wire, each) for each in library.unions[name].alternatives)
        case Named(name, Category.ENUM):
            return wire in library.enums[name].values
        case Named(name, Category.RECORD):
            fields = library.records[name].fields
            whole = isinstance(wire, list) and len(wire) == len(fields)
            return whole and all(
                fits(library, w, f.type) for w, f in zip(wire, fields, strict=True)
            )
        case Named(_, category):
            return tagged(category)
        case Primitive.ANY:
            return not (tagged("array") or tagged("callback"))
        case Primitive.INT | Primitive.INDEX | Primitive.AXIS:
            return type(wire) is int
        case Primitive.BOOL:
            return type(wire) is bool
        case Primitive.STRING | Primitive.PATH:
            return type(wire) is str
    return tagged(TAGS[type_])


@pytest.mark.exhaustive
def test_every_call_fits_its_function(spoiled, explain, tmp_path):
    record = tmp_path / "calls"
    result = run_target(spoiled("records_calls", RECORDED_CALLS=str(record)), PROFILES["quick"], 1)
    assert result.passed, explain(result)
    library = load_library(layout.spec())
    served = {
        f.key: f
        for f in library.for_language(None).offered_to(Typing.DYNAMIC).all_functions()
        if not f.support
    }
    misfits = set()
    for call in map(json.loads, record.read_text().splitlines()):
        if call["function"] in load_forms():
            continue
        function, args = served[call["function"]], call["args"]
        params = {param.name: param for param in function.params}
        receiver = call["receiver"] or {}
        assert ("object" in receiver) == function.has_receiver, call
        assert all(served[key].overridable for key in receiver.get("overrides", ())), call
        assert {name for name in params if params[name].required} <= args.keys(), call
        misfits |= {
            (function.key, name, json.dumps(wire))
            for name, wire in args.items()
            if not fits(library, wire, params[name].type)
        }
    assert misfits == WRONG_ON_PURPOSE
