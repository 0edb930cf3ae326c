"""Rewrites a graph's JSON, so that each chosen layer is quantized on its own."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from mxloom._api.nd_ndarray import NDArray
from mxloom._api.sym_symbol import Symbol, load_json
from mxloom._extras.by_name import on_arrays

_QUANTIZED = {
    "Convolution": "_contrib_quantized_conv",
    "FullyConnected": "_contrib_quantized_fully_connected",
}
Reference = list[int]


class Rewriter:
    """The parameters become int8. Between two layers the values are float32."""

    def __init__(self, symbol: Symbol, params: Mapping[str, NDArray], dtype: str) -> None:
        self._document, self._dtype = json.loads(symbol.tojson()), dtype
        self._nodes: list[dict[str, Any]] = []
        self._converted: dict[tuple[int, int], list[Reference]] = {}
        self._floats, self.params = params, dict(params)
        self.sources: dict[str, str] = {}
        """For each quantizing node, the name of the value that it reads."""
        names = iter(symbol.get_internals())
        self._names = {
            (number, position): next(names).list_outputs()[0]
            for number, count in enumerate(_output_counts(symbol))
            for position in range(count)
        }

    def _add(self, op: str, name: str, inputs: list[Reference], **attrs: Any) -> list[Reference]:
        text = {key: str(value) for key, value in attrs.items()}
        self._nodes.append({"op": op, "name": name, "attrs": text, "inputs": inputs})
        return [[len(self._nodes) - 1, position, 0] for position in range(3)]

    def _quantized(self, old: Reference, new: Reference, is_data: bool) -> list[Reference]:
        """The integers and their two limits."""
        if (key := (old[0], old[1])) not in self._converted:
            name = self._names[key]
            if name in self._floats:
                arrays = on_arrays("_contrib_quantize_v2", self._floats[name])
                named = dict(
                    zip(
                        (f"{name}_quantize{end}" for end in ("", "_min", "_max")),
                        arrays,
                        strict=True,
                    )
                )
                self.params |= named
                self._converted[key] = [self._add("null", each, [])[0] for each in named]
            else:
                dtype = self._dtype if is_data else "int8"
                self.sources[f"{name}_quantize"] = name
                self._converted[key] = self._add(
                    "_contrib_quantize_v2", f"{name}_quantize", [new], out_type=dtype
                )
        return self._converted[key]

    def rewrite(self, names: Collection[str], operators: Collection[str]) -> Symbol:
        """Leaves out the layers with these names or operators."""
        numbers: list[int] = []
        for node in self._document["nodes"]:
            name, inputs = node["name"], [[numbers[at], *rest] for at, *rest in node["inputs"]]
            if node["op"] in _QUANTIZED and name not in names and node["op"] not in operators:
                pairs = enumerate(zip(node["inputs"], inputs, strict=True))
                parts = [self._quantized(old, new, at == 0) for at, (old, new) in pairs]
                inputs = [part[0] for part in parts] + [
                    limit for part in parts for limit in part[1:]
                ]
                sums = self._add(
                    _QUANTIZED[node["op"]], f"quantized_{name}", inputs, **node["attrs"]
                )
                self._add(
                    "_contrib_dequantize",
                    name,
                    self._add("_contrib_requantize", f"requantize_{name}", sums),
                )
            else:
                self._nodes.append({**node, "inputs": inputs})
            numbers.append(len(self._nodes) - 1)
        heads = [[numbers[at], *rest] for at, *rest in self._document["heads"]]
        symbol = load_json(
            json.dumps({"nodes": self._nodes, "heads": heads, "attrs": self._document["attrs"]})
        )
        self.params = {
            name: self.params[name] for name in symbol.list_arguments() if name in self.params
        }
        return symbol


def _output_counts(symbol: Symbol) -> list[int]:
    heads = json.loads(symbol.get_internals().tojson())["heads"]
    return list(Counter(number for number, *_ in heads).values())


def calibrated(symbol: Symbol, limits: Mapping[str, tuple[float, float]]) -> Symbol:
    """The graph with a fixed range for each of these quantizing nodes."""
    document = json.loads(symbol.tojson())
    for node in document["nodes"]:
        if node["op"] == "_contrib_quantize_v2" and node["name"] in limits:
            low, high = map(str, limits[node["name"]])
            node.setdefault("attrs", {}).update(min_calib_range=low, max_calib_range=high)
    return load_json(json.dumps(document))
