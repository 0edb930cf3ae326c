"""AI::MXNet's names and habits."""

from mxloom_generator.targets.perl.idioms import Idioms

_IMPORTABLE = {
    "autograd": "AutoGrad",
    "gluon": "Gluon",
    "gluon.nn": "Gluon::NN",
    "gluon.utils": "Gluon::Utils",
    "gluon.loss": "Gluon::Loss",
    "gluon.rnn": "Gluon::RNN",
    "gluon.data": "Gluon::Data",
}

_BRINGS = {"gluon": ("gluon.nn", "gluon.rnn")}


_MIXINS = {
    "NDArray": "NDArray",
    "Symbol": "Symbol",
    "Block": "Block",
    "Sequential": "Layers",
    "HybridSequential": "Layers",
    "Lambda": "Lambda",
    "HybridLambda": "Lambda",
    "DataDesc": "DataDesc",
    "DataIter": "DataIter",
    "DataLoader": "Loader",
    "Sampler": "Sampler",
    "Context": "Context",
    "Module": "Module",
    "CSRNDArray": "Sparse",
    "RowSparseNDArray": "Sparse",
    "NDArrayIter": "ArrayIter",
    "Parameter": "Parameter",
    "SGD": "SGD",
    "ParameterDict": "ParameterDict",
}

_REPLACED = (
    "Block.forward",
    "NDArray.slice",
    "Symbol.eval",
    "Symbol.slice",
    "Block._children",
    "NDArray.copy",
)

# It goes straight to the override, so that any Perl value passes through unchanged.
_CALLED_AS = {"Block.invoke": "call"}

_OVERRIDDEN_AS = {"Block.invoke": ("call",)}

# AI::MXNet's spellings, where Python's classes often have attributes of those names.
_ALIASES = {
    "DataLoader.length": ("len",),
    "Dataset.item": ("at",),
    "Dataset.length": ("len",),
    "Sampler.length": ("len",),
}


_NAMED_ONLY = ("NDArray.slice",)

# `reshape(-1, 1)` must not read as a length and a flag.
_TAKES_LENGTHS = ("NDArray.reshape", "Symbol.reshape")


# Each form is the name of a subroutine in Idioms::Results.
_FORMS = {
    "BaseModule.iter_predict": "list",
    "BaseModule.predict": "predictions",
    "BaseModule.score": "hash",
    "Block.forward": "outputs",
    "EvalMetric.get": "pair",
    "EvalMetric.get_name_value": "hash",
    "ParameterDict.keys": "list",
    "ParameterDict.values": "list",
    "autograd.grad": "gradients",
}

_FORM_DESCRIPTIONS = {
    "list": "Returns a plain list, or its length in scalar context.",
    "pair": "Returns the two as a plain list, or the second in scalar context.",
    "hash": "Returns C<HashRef[Num]>, by name.",
    "predictions": "Returns the lone output, or else a plain list.",
    "gradients": "Returns C<ArrayRef[NDArray]>, or the gradient itself for a lone variable.",
    "outputs": "Returns the outputs as a plain list, or the first in scalar context.",
}


IDIOMS = Idioms(
    importable=_IMPORTABLE,
    brings=_BRINGS,
    mixins=_MIXINS,
    replaced=_REPLACED,
    called_as=_CALLED_AS,
    overridden_as=_OVERRIDDEN_AS,
    aliases=_ALIASES,
    named_only=_NAMED_ONLY,
    takes_lengths=_TAKES_LENGTHS,
    forms=_FORMS,
    form_descriptions=_FORM_DESCRIPTIONS,
)
