using MXLoom, Printf

x = [0 0 1 1; 0 1 0 1]  # one sample in each column
y = [0, 1, 1, 1]
batches = NDArrayIter(ND.array(x), ND.array(y); batch_size=4)
net = Sym.fully_connected(Sym.var("data"); num_hidden=2)
model = GraphModule(Sym.softmax_output(net; name="softmax"))
fit!(model, batches; optimizer_params=(learning_rate=1.0,), num_epoch=50)
@printf "accuracy %.2f\n" only(score(model, batches, "acc")).value
