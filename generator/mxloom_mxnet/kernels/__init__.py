"""The kernels of operators that have formulas, the primitives' interface, and the kernel table."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from mxloom_generator.model import Library
from mxloom_generator.problems import SpecError
from mxloom_generator.rendering import OutputFile, Templates, check_distinct, pascal_case
from mxloom_mxnet.kernels import onnx_forms
from mxloom_mxnet.kernels.classes import KernelClass, kernel_class
from mxloom_mxnet.kernels.expressions import HELPERS
from mxloom_mxnet.kernels.handwritten import missing_kernels
from mxloom_mxnet.kernels.primitives import signature

_IMPORTED_CLASSES = ("Broadcasting", "DType", "Elementwise", "Formula", "Sequence", "Value")


def _mentions(text: str, classes: Sequence[KernelClass]) -> bool:
    return any(
        re.search(rf"\b{re.escape(text)}", line)
        for each in classes
        for line in (*each.evaluate, *each.differentiate, *each.traced_backward)
    )


def render(library: Library) -> Iterable[OutputFile]:
    problems = [*missing_kernels(library), *onnx_forms.mistakes(library)]
    unary = {each.name for each in library.operators if each.formulas and len(each.inputs) == 1}
    topics: defaultdict[str, list[KernelClass]] = defaultdict(list)
    table = {}
    for operator in library.operators:
        if operator.kernel:
            table[operator.name] = operator.kernel
            continue
        try:
            generated = kernel_class(operator, unary)
        except SpecError as error:
            problems += error.problems
        else:
            # The suffix keeps these modules apart from handwritten ones of the same topic.
            module = f"{operator.topic}_formulas"
            topics[module].append(generated)
            table[operator.name] = f"{module}.{generated.name}"
    primitives = []
    for primitive in library.primitives:
        try:
            primitives.append(signature(primitive))
        except SpecError as error:
            problems += error.problems
    if problems:
        raise SpecError(problems)
    check_distinct(
        "the kernels",
        [(name, library.location) for name in _IMPORTED_CLASSES]
        + [(pascal_case(each.name), each.location) for each in library.operators if each.formulas],
    )

    templates = Templates(__file__, runtime=library.runtime)
    folder = f"runtime/{library.runtime}/generated/kernels"
    every = [each for group in topics.values() for each in group]
    compiled = [each.compiled for each in every if each.compiled]
    return [
        templates.file("runtime/native/generated/formulas.h", "formulas.h.jinja", kernels=compiled),
        templates.file(
            f"runtime/{library.runtime}/generated/formulas.cuh",
            "formulas.cuh.jinja",
            functions=[function for each in every for function in each.cuda_functions],
        ),
        templates.file(
            f"{folder}/__init__.py",
            "table.py.jinja",
            table=table,
            generated=sorted(topics),
        ),
        templates.file(
            f"runtime/{library.runtime}/generated/onnx_forms.py",
            "onnx_forms.py.jinja",
            forms=onnx_forms.tables(library),
        ),
        *(
            templates.file(path, template, primitives=primitives)
            for path, template in (
                ("runtime/native/generated/primitives.h", "primitives.h.jinja"),
                (f"runtime/{library.runtime}/generated/primitives.cuh", "primitives.h.jinja"),
                (f"runtime/{library.runtime}/generated/primitives.py", "primitives.py.jinja"),
            )
        ),
        *(
            templates.file(
                f"{folder}/{module}.py",
                "topic.py.jinja",
                classes=classes,
                bases=sorted({each.base for each in classes}),
                uses_numpy=_mentions("np.", classes),
                helpers=[name for name in HELPERS if _mentions(f"{name}(", classes)],
            )
            for module, classes in topics.items()
        ),
    ]
