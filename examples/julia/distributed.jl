# One rank of a job that trains a perceptron. The other languages' examples can join it.
#
#     mxloom launch -n 4 distributed.jl -- DATA.csv LABELS.csv PREFIX
#
# A sample has four numbers and one of three classes. Rank N saves as PREFIX-rankN.

using MXLoom

data, labels, prefix = ARGS
store = KVStores.create("dist_sync")
parts = CSVIter(data, (4,), 4; label_csv=labels, num_parts=store.num_workers, part_index=store.rank)

hidden = tanh.(Sym.fully_connected(Sym.var("data"); num_hidden=8, name="hidden"))
scores = Sym.fully_connected(hidden; num_hidden=3, name="scores")
model = GraphModule(Sym.softmax_output(scores; name="softmax"))
Sampling.seed!(store.rank)
fit!(
    model,
    parts;
    kvstore=store,
    optimizer_params=(learning_rate=0.25, momentum=0.5),
    initializer=Xavier(),
    num_epoch=5,
)
save_checkpoint(model, "$prefix-rank$(store.rank)", 5)
