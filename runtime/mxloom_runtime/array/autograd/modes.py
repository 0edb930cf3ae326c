"""The recording and training flags."""

from mxloom_runtime.core import scope
from mxloom_runtime.core.scope import Scope


def record(train_mode: bool) -> Scope:
    return scope.changed(recording=True, training=train_mode)


def pause(train_mode: bool = False) -> Scope:
    return scope.changed(recording=False, training=train_mode)


def train_mode() -> Scope:
    return scope.changed(training=True)


def predict_mode() -> Scope:
    return scope.changed(training=False)


def is_recording() -> bool:
    return scope.current().recording


def is_training() -> bool:
    return scope.current().training
