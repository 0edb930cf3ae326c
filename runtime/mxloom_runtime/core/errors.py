"""One class for each kind of error that the runtime raises on purpose."""

from mxloom_runtime.abi.failure import Failure


class MXNetError(Failure):
    kind = "error"


class BadValueError(Failure):
    kind = "value"


class BadTypeError(Failure):
    kind = "type"


class BadIndexError(Failure):
    kind = "index"


class BadKeyError(Failure):
    kind = "key"


class PreconditionError(Failure):
    """What MXNet's Python front end checks with an assertion."""

    kind = "assertion"


class StateError(Failure):
    kind = "runtime"


class DeferredInitializationError(Failure):
    kind = "deferred_initialization"


class UsageWarningError(Failure):
    """What MXNet raises as a UserWarning."""

    kind = "user_warning"


class UnimplementedError(Failure):
    kind = "not_implemented"
