import numpy as np


def main(mx, show, sample):
    sym, nd = mx.sym, mx.nd
    data = sym.Variable("data")
    with mx.name.Prefix("a_"), mx.AttrScope(ctx_group="first"):
        net = sym.Convolution(data, kernel=(2, 2), num_filter=2)
        net = sym.BatchNorm(net, fix_gamma=False, name="bn")
    with mx.AttrScope(ctx_group="second"):
        left, right = sym.split(net, num_outputs=2)
        net = (2 - left * right / 3 + left**2 - sym.maximum(left, right) > 0) * (1 / (right + 9))
        net = sym.FullyConnected(sym.flatten(-net + left), num_hidden=3, name="fc")
    show(net.list_arguments(), net.list_auxiliary_states(), net.get_internals().list_outputs())
    show(net.name, net.attr("ctx_group"), net.get_children().list_outputs(), left.name)
    show(net.infer_shape(data=(2, 1, 3, 3)), net.infer_type(data="float64"))
    show(
        left.infer_shape_partial(data=(0, 1, 3, 3)),
        sym.Group([left, net]).name,
        len(sym.Group([left, net])),
    )

    executor = net.simple_bind(mx.cpu(2), data=(2, 1, 3, 3))
    for array in executor.arg_arrays:
        array[:] = sample(*array.shape)
    executor.forward(is_train=True)
    executor.backward(nd.ones((2, 3), mx.cpu(2)))
    show(executor.outputs, executor.grad_dict["fc_weight"], executor.aux_dict)

    again = sym.load_json(net.tojson())
    show(again.list_arguments(), again.attr_dict()["fc"]["num_hidden"])
    top = sym.FullyConnected(sym.var("inner"), num_hidden=2, name="top")(inner=net)
    show(top.list_arguments(), (data * 2 + 1).eval(data=nd.ones(2)))
    state = sym.zeros((0, 3)) + sym.var("x", shape=(4, 3), lr_mult=0.5, dtype=np.float32)
    show(state.infer_shape(), state.attr_dict()["x"], state.simple_bind(mx.cpu()).forward())

    dense = sym.FullyConnected(data, num_hidden=2, name="dense")
    buffer = {}
    large = dense.simple_bind(mx.cpu(), shared_buffer=buffer, data=(4, 3))
    large.arg_dict["data"][:] = sample(4, 3)
    large.arg_dict["dense_weight"][:] = 1
    weights = ["dense_weight", "dense_bias"]
    small = dense.simple_bind(
        mx.cpu(), shared_arg_names=weights, shared_exec=large, shared_buffer=buffer, data=(2, 3)
    )
    show(sorted(buffer), small.forward(), large.reshape(data=(1, 3)).forward())
    monitor = mx.mon.Monitor(1, pattern=".*(output|weight)", sort=True)
    monitor.install(large)
    monitor.tic()
    large.forward()
    show([(step, name, float(text)) for step, name, text in monitor.toc()])
