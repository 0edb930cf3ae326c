// Data-parallel training without Module: one executor on each context, and a kvstore between them.
// Then bucketing, in which executors for several sequence lengths share their memory.
//
//     mxloom run executors.cs [PREFIX]
//
// Values come from the checkpoint PREFIX-0000.params where it has them.
using System.Globalization;
using MXLoom;

const int Rows = 16, Features = 4;
CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
Log.Warning += message => Console.WriteLine($"warning: {message}");
Rand.Seed(7);

Symbol net = Classifier();
var shapes = new Dictionary<string, Shape> { ["data"] = (Rows, Features) };
var dtypes = new Dictionary<string, DType> { ["data"] = DType.Float32 };
var (argumentShapes, outputShapes, _) = net.InferShape(shapes: shapes);
Console.WriteLine($"output {outputShapes![0]} {net.InferType(dtypes: dtypes).Outputs![0]}");
string[] weights = [.. net.ListArguments().Except(["data", "softmax_label"])];

// The first executor allocates its arrays, and runs its head on a context of its own.
Executor first = net.SimpleBind(
    MX.Cpu(0),
    gradReq: weights.ToDictionary(name => name, _ => GradReq.Write),
    typeDict: dtypes,
    group2ctx: new Dictionary<string, Context> { ["body"] = MX.Cpu(0), ["head"] = MX.Cpu(2) },
    shapes: shapes);

// The second computes on arrays that are made here.
var arrays = net.ListArguments().Zip(argumentShapes!).ToDictionary(pair => pair.First, pair => ND.Zeros(pair.Second, MX.Cpu(1)));
Executor second = net.Bind(
    MX.Cpu(1),
    arrays,
    argsGrad: weights.ToDictionary(name => name, name => arrays[name].ZerosLike()),
    auxStates: first.AuxArrays.Select(state => state.CopyTo(MX.Cpu(1))).ToArray());
Executor[] executors = [first, second];

ModelParams? saved = args.Length > 0 ? Model.LoadParams(args[0], epoch: 0) : null;
var initializer = new Xavier();
void Fill(string name, NDArray array, IReadOnlyDictionary<string, NDArray>? values)
{
    if (values?.GetValueOrDefault(name) is { } value)
    {
        array.Assign(value);
    }
    else
    {
        initializer.Fill(name, array);
    }
}

KVStore store = KVStore.Create("local");
store.SetOptimizer(new SGD(momentum: 0.9, learningRate: 0.1, rescaleGrad: 1.0 / (2 * Rows)));
for (int key = 0; key < weights.Length; key++)
{
    Fill(weights[key], first.ArgDict[weights[key]], saved?.ArgParams);
    store.Init(key, first.ArgDict[weights[key]]);
    store.Pull(key, second.ArgDict[weights[key]], priority: -key);
}

foreach (var (name, state) in executors.SelectMany(executor => executor.AuxDict))
{
    Fill(name, state, saved?.AuxParams);
}

Console.WriteLine($"moving mean {second.AuxDict["bn_moving_mean"][0].ToScalar()}, variance {second.AuxDict["bn_moving_var"][0].ToScalar()}");
Console.WriteLine($"head bias {second.ArgDict["head_bias"][0].ToScalar()} on {first.ArgDict["head_bias"].Context}");

var monitor = new ExecutorMonitor(interval: 30, pattern: "head_(output|weight)");
monitor.Install(first);
var accuracy = new Accuracy();
for (int step = 0; step < 60; step++)
{
    using var temporaries = new DisposeScope();
    monitor.Tic();
    foreach (Executor executor in executors)
    {
        // A sample's class says whether its first feature is above its second.
        NDArray data = Rand.Normal(output: executor.ArgDict["data"]);
        NDArray labels = data[.., 0] > data[.., 1];
        executor.ArgDict["softmax_label"].Assign(labels);
        executor.Forward(isTrain: true);
        executor.Backward();
        if (step >= 50)
        {
            accuracy.Update(labels, executor.Outputs[0]);
        }
    }

    for (int key = 0; key < weights.Length; key++)
    {
        store.Push(key, executors.Select(each => each.GradDict[weights[key]]!).ToArray(), priority: -key);
        store.Pull(key, executors.Select(each => each.ArgDict[weights[key]]).ToArray(), priority: -key);
    }

    foreach (var (tic, name, value) in monitor.Toc())
    {
        Console.WriteLine($"monitor {tic} {name} {value.Trim()}");
    }
}

Console.WriteLine($"accuracy {accuracy.CurrentValue:F2}");

Executor Bucket(int length, Executor? shared)
{
    Symbol vectors = Sym.Embedding(Sym.Var("words"), inputDim: 10, outputDim: 3, name: "embedding");
    Symbol sentence = Sym.BatchNorm(vectors.Mean(axis: 1), name: "bn");
    return Sym.FullyConnected(sentence, numHidden: 2, name: "fc").SimpleBind(
        MX.Cpu(),
        sharedArgNames: ["embedding_weight", "bn_gamma", "bn_beta", "fc_weight", "fc_bias"],
        sharedExec: shared,
        sharedBuffer: shared?.SharedBuffer ?? new Dictionary<string, NDArray>(),
        shapes: new Dictionary<string, Shape> { ["words"] = (2, length) });
}

Executor basis = Bucket(8, null);
basis.ArgDict["words"].Assign(3);
foreach (int length in new[] { 5, 12 })
{
    Executor bucket = Bucket(length, basis);
    bool shares = bucket.ArgDict["fc_weight"] == basis.ArgDict["fc_weight"]
        && bucket.GradDict["fc_weight"] == basis.GradDict["fc_weight"]
        && bucket.AuxArrays.SequenceEqual(basis.AuxArrays);
    bool reuses = bucket.ArgDict["words"].Min().ToScalar() == 3;
    Console.WriteLine($"length {length}: output {bucket.Forward()[0].Shape}, shares weights {shares}, reuses data {reuses}");
}

static Symbol Classifier()
{
    Symbol hidden;
    using (MX.AttrScope(new Dictionary<string, string> { ["ctx_group"] = "body" }))
    {
        hidden = Sym.FullyConnected(Sym.Var("data"), numHidden: 8, name: "body");
        hidden = Sym.BatchNorm(hidden, fixGamma: false, name: "bn").Relu();
    }

    using (MX.AttrScope(new Dictionary<string, string> { ["ctx_group"] = "head" }))
    {
        return Sym.SoftmaxOutput(Sym.FullyConnected(hidden, numHidden: 2, name: "head"), name: "softmax");
    }
}
