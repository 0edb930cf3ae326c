"""MXNet's names in C#."""

from mxloom_generator.targets.csharp.idioms import Idioms

IDIOMS = Idioms(
    # Every C# project imports System.Threading, which has a Monitor.
    type_names={"Monitor": "ExecutorMonitor"},
    holders={
        "nd": "ND",
        "nd.contrib": "NDContrib",
        "nd.linalg": "NDLinalg",
        "nd.random": "NDRandom",
        "nd.sparse": "Sparse",
        "name": "Naming",
    },
    verbatim={"ctx_group"},
)
