"""Python runs signal handlers wherever it is, which is mostly inside the runtime."""

import signal

import pytest

import mxloom as mx


@pytest.mark.parametrize("error", [SystemExit(3), TimeoutError("late"), KeyboardInterrupt()])
def test_what_a_handler_raises_comes_out_of_fit_as_itself(error):
    def handler(number, frame):
        if frame.f_globals["__name__"].startswith("mxloom_runtime.module"):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise error

    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2)
    model = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"))
    data = mx.io.NDArrayIter(mx.nd.ones((1_000_000, 1)), mx.nd.ones(1_000_000))
    before = signal.signal(signal.SIGVTALRM, handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.01, 0.01)
    try:
        with pytest.raises(type(error)) as caught:
            model.fit(data, num_epoch=1)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert caught.value is error
