using MXLoom;

var x = ND.Array(new float[,] { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } });
var y = ND.Array(new float[] { 0, 1, 1, 1 });
var data = new NDArrayIter(x, y, batchSize: 4);
var net = Sym.FullyConnected(Sym.Var("data"), numHidden: 2);
var model = new Module(Sym.SoftmaxOutput(net, name: "softmax"));
model.Fit(data, optimizerParams: new Dictionary<string, object?> { ["learning_rate"] = 1.0 }, numEpoch: 50);
Console.WriteLine($"accuracy {model.Score(data, ["acc"])[0].Value:F2}");
