using MXLoom;

internal static class HostCodeTests
{
    private static readonly Symbol Net =
        Sym.SoftmaxOutput(Sym.FullyConnected(Sym.Var("data"), numHidden: 2, name: "fc"), name: "softmax");

    private static readonly Dictionary<string, Action<Action>> Uses = new()
    {
        ["operator"] = act => ND.Custom([ND.Ones(1)], Registered("hooked", act)),
        ["optimizer"] = act => Fit(optimizer: new Descent(act)),
        ["initializer"] = act => Fit(initializer: new Halves(act)),
        ["metric"] = act => Fit(metric: new Samples(act)),
        ["iterator"] = act => Fit(data: new Once(act)),
        ["scheduler"] = act => Fit(optimizer: new SGD(lrScheduler: new Flat(act), rescaleGrad: 0.5)),
        ["callback"] = act => new Module(Net).Fit(new Once(), batchEndCallback: [new BatchEndFunction(_ => act())], numEpoch: 1),
        ["block"] = act => new Sequential { new Swap(act) }.CallMany([ND.Ones(1), ND.Ones(1)]),
        ["hybrid block"] = act => Initialized(new Scaled(act)).Call(ND.Ones((1, 2))),
        ["bucket generator"] = act => _ = new BucketingModule(
            key =>
            {
                act();
                return new(Net, ["data"], ["softmax_label"]);
            },
            defaultBucketKey: 1),
    };

    public static void EachKindMayCallBackInAndThrow()
    {
        foreach (var (kind, use) in Uses)
        {
            double computed = 0;
            use(() => computed = (ND.Ones(1) + 1).ToScalar());
            Check.That(computed == 2, $"the {kind} ran");
            var error = new FormatException(kind);
            Check.That(Check.Throws<FormatException>(() => use(() => throw error)) == error, kind);
        }
    }

    public static void OwnPartsTrainAsTheBuiltInOnesDo()
    {
        var metric = new Samples();
        Module own = Fit(new Once(), new Descent(), new Halves(), metric);
        var batches = new NDArrayIter(new float[,] { { 1, 0 }, { 0, 3 } }, new float[] { 0, 1 }, batchSize: 2);
        Module builtIn = Fit(batches, new SGD(learningRate: 0.25, rescaleGrad: 0.5), new Constant(0.5));
        Check.Holds(own.GetParams().ArgParams["fc_weight"], builtIn.GetParams().ArgParams["fc_weight"].ToArray<double>());
        Check.That(metric.CurrentValue == 2 && own.Optimizer is Descent { NumUpdate: 1 });
    }

    public static void ChainedCustomOperatorsReadTheirInputsOnTheHost()
    {
        string name = Registered("square", null);
        Symbol net = Sym.Custom([Sym.Custom([Sym.Var("x")], name)], name);
        NDArray gradient = ND.Zeros(1);
        Executor executor = net.Bind(MX.Cpu(), [ND.Full(1, 3)], [gradient]);
        Check.Holds(executor.Forward(isTrain: true)[0], 81);
        executor.Backward(ND.Ones(1));
        Check.Holds(gradient, 108);
    }

    public static void AHybridBlockExportsWhatItComputes() => Check.InFolder(folder =>
    {
        Scaled block = Initialized(new Scaled());
        NDArray x = ND.Array(new float[,] { { 1, 2 } });
        Check.Holds(block.Call(x), 9);
        block.Hybridize();
        Check.Holds(block.Call(x), 9);
        block.Export($"{folder}/net");
        Check.Holds(SymbolBlock.Imports($"{folder}/net-symbol.json", "data", $"{folder}/net-0000.params").Call(x), 9);
    });

    private static T Initialized<T>(T block)
        where T : Block
    {
        block.Initialize(new One());
        return block;
    }

    private static string Registered(string name, Action? act)
    {
        Operator.Register(name, _ => new SquareProp(act));
        return name;
    }

    private static Module Fit(DataIter? data = null, Optimizer? optimizer = null, Initializer? initializer = null, EvalMetric? metric = null)
    {
        var module = new Module(Net);
        module.Fit(
            data ?? new Once(),
            evalMetric: [metric ?? new Accuracy()],
            optimizer: optimizer ?? new SGD(rescaleGrad: 0.5),
            initializer: initializer,
            numEpoch: 1);
        return module;
    }

    private sealed class Descent(Action? act = null) : Optimizer(rescaleGrad: 0.5, lrScheduler: new Flat())
    {
        public override OptimizerState? CreateState(Key index, NDArray weight) => weight.ZerosLike();

        public override void Update(Key index, NDArray weight, NDArray grad, OptimizerState? state)
        {
            act?.Invoke();
            CountUpdate(index);
            NDArray sum = state!.Value.AsNDArray();
            sum.AddInPlace(grad * RescaleGrad);
            weight.SubtractInPlace(GetLr(index) * sum);
        }
    }

    private sealed class Flat(Action? act = null) : LRScheduler
    {
        public override double Rate(long numUpdate)
        {
            act?.Invoke();
            return 0.25;
        }
    }

    private sealed class Halves(Action? act = null) : Initializer
    {
        public override void InitWeight(string name, NDArray array)
        {
            act?.Invoke();
            array.Assign(0.5);
        }
    }

    private sealed class Samples(Action? act = null) : EvalMetric("samples")
    {
        public override void Update(Many<NDArray>? labels, Many<NDArray> preds)
        {
            act?.Invoke();
            (SumMetric, NumInst) = (SumMetric + preds[0].Shape[0], NumInst + 1);
        }
    }

    private sealed class Once(Action? act = null) : DataIter(2)
    {
        private bool done;

        public override IReadOnlyList<InputDesc> ProvideData => [new DataDesc("data", (2, 2))];

        public override IReadOnlyList<InputDesc>? ProvideLabel => [new NamedShape("softmax_label", 2)];

        public override void Reset() => done = false;

        public override DataBatch? Next()
        {
            act?.Invoke();
            (bool wasDone, done) = (done, true);
            return wasDone ? null : new([ND.Array(new float[,] { { 1, 0 }, { 0, 3 } })], [ND.Arange(2)]);
        }
    }

    private sealed class Swap(Action act) : Block
    {
        public override IReadOnlyList<NDArray> ForwardMany(IReadOnlyList<NDArray> inputs)
        {
            act();
            return [inputs[1], inputs[0]];
        }
    }

    private sealed class Scaled : HybridBlock
    {
        private readonly Action? act;
        private readonly Dense dense;

        public Scaled(Action? act = null)
        {
            this.act = act;
            using Scope names = NameScope();
            dense = Register("dense", new Dense(1));
            Register("scale", Params.Get("scale", shape: (1, 1), init: new Constant(3)));
        }

        public override Symbol HybridForward(Symbol x, IReadOnlyDictionary<string, Symbol> parameters)
        {
            act?.Invoke();
            return Sym.BroadcastMul(dense.Trace(x), parameters["scale"]);
        }
    }

    private sealed class SquareProp(Action? act) : CustomOpProp
    {
        public override InferredShapes InferShape(IReadOnlyList<Shape> inShape) => new(inShape, inShape);

        public override CustomOp CreateOperator(Context ctx, IReadOnlyList<Shape> inShapes, IReadOnlyList<DType> inDTypes) => new Square(act);
    }

    private sealed class Square(Action? act) : CustomOp
    {
        public override void Forward(
            bool isTrain, IReadOnlyList<GradReq> req, IReadOnlyList<NDArray> inData, IReadOnlyList<NDArray> outData, IReadOnlyList<NDArray> aux)
        {
            act?.Invoke();
            Assign(outData[0], req[0], inData[0].ToArray<float>().Select(value => value * value).ToArray());
        }

        public override void Backward(
            IReadOnlyList<GradReq> req,
            IReadOnlyList<NDArray> outGrad,
            IReadOnlyList<NDArray> inData,
            IReadOnlyList<NDArray> outData,
            IReadOnlyList<NDArray> inGrad,
            IReadOnlyList<NDArray> aux) => Assign(inGrad[0], req[0], 2 * inData[0] * outGrad[0]);
    }
}
