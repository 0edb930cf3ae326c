"""Changes to autograd's flags that last beyond a block of code."""

from mxloom._support.calls import Scope, call


def set_recording(is_recording: bool) -> bool:
    """Turns recording on or off until the enclosing scope ends, and returns the earlier flag."""
    previous = call("autograd.is_recording")
    key = "autograd.record" if is_recording else "autograd.pause"
    Scope(key, call("autograd.is_training"))._replace_current()
    return previous


def set_training(train_mode: bool) -> bool:
    """Turns training mode on or off until the enclosing scope ends. Returns the earlier flag."""
    previous = call("autograd.is_training")
    Scope("autograd.train_mode" if train_mode else "autograd.predict_mode")._replace_current()
    return previous
