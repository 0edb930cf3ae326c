// One rank of a job that trains a perceptron. The other languages' examples can join it.
//
//     mxloom launch -n 4 distributed.cs -- DATA.csv LABELS.csv PREFIX
//
// A sample has four numbers and one of three classes. Rank N saves as PREFIX-rankN.
using MXLoom;

var store = KVStore.Create("dist_sync");
var batches = new CSVIter(args[0], [4], 4, labelCsv: args[1], numParts: store.NumWorkers, partIndex: store.Rank);

var net = Sym.FullyConnected(Sym.Var("data"), numHidden: 8, name: "hidden").Tanh();
net = Sym.FullyConnected(net, numHidden: 3, name: "scores");
var model = new Module(Sym.SoftmaxOutput(net, name: "softmax"));
Rand.Seed(store.Rank);
model.Fit(
    batches,
    kvstore: store,
    optimizerParams: new Dictionary<string, object?> { ["learning_rate"] = 0.25, ["momentum"] = 0.5 },
    initializer: new Xavier(),
    numEpoch: 5);
model.SaveCheckpoint($"{args[2]}-rank{store.Rank}", epoch: 5);
