import mxloom as mx

x = mx.nd.array([[0, 0], [0, 1], [1, 0], [1, 1]])
y = mx.nd.array([0, 1, 1, 1])
data = mx.io.NDArrayIter(x, y, batch_size=4)
net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2)
model = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"))
model.fit(data, optimizer_params={"learning_rate": 1.0}, num_epoch=50)
print(f"accuracy {model.score(data, 'acc')[0].value:.2f}")
