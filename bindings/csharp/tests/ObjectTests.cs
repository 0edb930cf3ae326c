using MXLoom;

internal static class ObjectTests
{
    public static void LiveCollectionsReachTheObject()
    {
        var sgd = new SGD(learningRate: 1);
        sgd.LrMult[0] = 0.25;
        sgd.LrMult.Add("w", 2);
        Check.That(sgd.LrMult.Remove("w") && sgd.GetLr(0) == 0.25 && sgd.LrMult.Count == 1);

        var batch = new DataBatch([ND.Ones(1)]);
        LiveList<NDArray> first = batch.Data, second = batch.Data;
        first.Add(ND.Zeros(1));
        second.Add(ND.Zeros(1));
        first[0] = ND.Zeros(2);
        batch.Label = [ND.Ones(3)];
        Check.That(batch.Data is [{ Size: 2 }, _, _] && batch.Label![0].Size == 3);
    }

    public static void FitCallsOverridesAndTheyTheirBase()
    {
        Symbol line = Sym.FullyConnected(Sym.Var("data"), numHidden: 1, noBias: true, name: "line");
        var module = new UpdatedOnce(Sym.LinearRegressionOutput(line, name: "softmax"));
        var data = new NDArrayIter(ND.Ones((3, 1)), ND.Ones((3, 1)));
        module.Fit(data, numEpoch: 1, evalMetric: ["mse"], initializer: "zeros", kvstore: KVStoreLike.None, optimizer: new SGD(learningRate: 0.5));
        Check.That(module.Updates == 3 && module.KVStore is null);
        Check.Holds(module.GetParams().ArgParams["line_weight"], 0.5);
    }

    public static void ACopyTrainsApartFromItsOriginal()
    {
        var net = new Scaled();
        net.Initialize(new Constant(3));
        var trainer = new Trainer(net.CollectParams(), new SGD(learningRate: 1));
        var (other, otherTrainer) = Copying.DeepCopyAll((net, trainer));
        net.Factors[net.Layers[0]] = 5;
        NDArray x = ND.Ones((1, 1)), y;
        using (Autograd.Record())
        {
            y = other.Call(x);
        }

        y.Backward();
        otherTrainer.Step(1);
        Check.Holds(other.Call(x), 2);
        Check.Holds(net.Call(x), 15);
        Check.Holds(net.DeepCopy().Call(x), 15);
        Check.Holds(Copying.FromBytes<Dense>(net.Layers[0].ToBytes()).Call(x), 3);
        Check.Throws<InvalidTypeException>(() => net.ToBytes(), "Scaled");
    }

    public static void AStackTraceRunsThroughACallback()
    {
        var failing = new Lambda((ArrayFunction)Fail);
        string trace = Check.Throws<FormatException>(() => failing.Call(ND.Ones(1))).StackTrace!;
        Check.That(trace.Contains(nameof(Fail) + "(") && trace.Contains(nameof(AStackTraceRunsThroughACallback)));
    }

    private static NDArray Fail(NDArray x) => throw new FormatException();

    private sealed class UpdatedOnce(Symbol symbol) : Module(symbol)
    {
        public int Updates { get; private set; }

        public override void InitOptimizer(
            KVStoreLike kvstore = default,
            OptimizerLike optimizer = default,
            IReadOnlyDictionary<string, object?>? optimizerParams = null,
            bool forceInit = false,
            bool? updateOnKvstore = null) => base.InitOptimizer(kvstore, optimizer);

        public override void Update()
        {
            if (Updates++ == 0)
            {
                base.Update();
            }
        }
    }

    private sealed class Scaled : Block
    {
        public Scaled()
        {
            Layers = [Register("dense", new Dense(1, inUnits: 1, useBias: false))];
            Factors = new() { [Layers[0]] = 2 };
        }

        public List<Dense> Layers { get; }

        public Dictionary<Block, double> Factors { get; }

        public override NDArray Forward(NDArray x) => Layers[0].Call(x) * Factors[Layers[0]];
    }
}
