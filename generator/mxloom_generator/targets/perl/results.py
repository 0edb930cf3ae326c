"""The results that AI::MXNet gives in another form than the spec's type suggests."""

from __future__ import annotations

from enum import StrEnum

from mxloom_generator.model import Function, Library


class Form(StrEnum):
    """Each is the name of a subroutine in Idioms::Results."""

    LIST = "list"
    PAIR = "pair"
    HASH = "hash"
    PREDICTIONS = "predictions"
    GRADIENTS = "gradients"
    OUTPUTS = "outputs"


FORMS = {
    "BaseModule.iter_predict": Form.LIST,
    "BaseModule.predict": Form.PREDICTIONS,
    "BaseModule.score": Form.HASH,
    "Block.forward": Form.OUTPUTS,
    "EvalMetric.get": Form.PAIR,
    "EvalMetric.get_name_value": Form.HASH,
    "ParameterDict.keys": Form.LIST,
    "ParameterDict.values": Form.LIST,
    "autograd.grad": Form.GRADIENTS,
}

DESCRIPTIONS = {
    Form.LIST: "Returns a plain list, or its length in scalar context.",
    Form.PAIR: "Returns the two as a plain list, or the second in scalar context.",
    Form.HASH: "Returns C<HashRef[Num]>, by name.",
    Form.PREDICTIONS: "Returns the lone output, or else a plain list.",
    Form.GRADIENTS: "Returns C<ArrayRef[NDArray]>, or the gradient itself for a lone variable.",
    Form.OUTPUTS: "Returns the outputs as a plain list, or the first in scalar context.",
}


def form_of(library: Library, function: Function) -> Form | None:
    return FORMS.get(function.key) if library.idioms else None
