using MXLoom;

internal static class TrainingTests
{
    private const double SixSteps = 0.414233;

    public static void TheToyOnOneContextAndOnTwo()
    {
        new Toy(1, 0).Train(6).ForEach(copy => Check.Holds(copy, SixSteps));
        new Toy(1, 0, 1).Train(6).ForEach(copy => Check.Holds(copy, SixSteps));
    }

    public static void TheToyResumesOnOtherContexts() => Check.InFolder(folder =>
    {
        foreach (long[] devices in new long[][] { [0], [0, 1] })
        {
            var first = new Toy(1, 1);
            double weight = first.Train(3)[0].ToScalar();
            first.Trainer.SaveStates($"{folder}/toy.states");
            var second = new Toy(weight, devices);
            second.Trainer.LoadStates($"{folder}/toy.states");
            second.Train(3).ForEach(copy => Check.Holds(copy, SixSteps));
            Check.That(second.Trainer.Optimizer.NumUpdate == 6);
        }
    });

    public static void AValueSetAfterTheOptimizerSurvivesAnUpdate()
    {
        Symbol net = Sym.MakeLoss(Sym.FullyConnected(Sym.Var("data"), numHidden: 1, noBias: true, name: "fc"));
        var module = new Module(net, labelNames: [], context: [MX.Cpu(0), MX.Cpu(1)]);
        module.Bind([new DataDesc("data", (2, 1))]);
        module.InitParams(new One());
        module.InitOptimizer(optimizer: new SGD(learningRate: 0, rescaleGrad: 0.5));
        module.SetParams(new Dictionary<string, NDArray> { ["fc_weight"] = ND.Full((1, 1), 5) });
        module.ForwardBackward(new DataBatch([ND.Ones((2, 1))]));
        module.Update();
        Check.That(module.UpdateOnKVStore == true);
        Check.Holds(module.GetParams().ArgParams["fc_weight"], 5);
    }

    public static void AWeightThatTheDefaultBucketLacksIsNamed()
    {
        var module = new BucketingModule(
            key => new(Sym.FullyConnected(Sym.Var("data"), numHidden: 1, name: $"fc{key}"), ["data"]), defaultBucketKey: 1);
        module.Bind([new DataDesc("data", (1, 2))]);
        module.InitParams();
        Check.Throws<MXNetException>(() => module.Forward(new DataBatch([ND.Ones((1, 2))], bucketKey: 2)), "'fc2_weight'");
    }

    public static void ARowThatFloat32CannotName()
    {
        const long Row = (1 << 24) + 1;
        KVStore store = KVStore.Create();
        store.Init(0, Sparse.FromRows(new float[,] { { 1 }, { 2 } }, new[] { Row - 1, Row }));
        var rows = (RowSparseNDArray)Sparse.Zeros(StorageType.RowSparse, (Row + 1, 1));
        store.RowSparsePull(0, rows, NDArray.FromSpan<long>([Row]));
        Check.Holds(rows.Data, 2);
        List<string> warnings = [];
        Log.Warning += warnings.Add;
        store.RowSparsePull(0, rows, NDArray.FromSpan<float>([Row]));
        Log.Warning -= warnings.Add;
        Check.That(warnings.Single().Contains("float32 cannot hold"));
    }

    public static void NoneIsNotTheDefaultStore()
    {
        var weight = new Parameter("w", shape: 1);
        weight.Initialize(ctx: [MX.Cpu(0), MX.Cpu(1)]);
        Trainer[] trainers = [new([weight], "sgd"), new([weight], "sgd", kvstore: KVStoreLike.None)];
        Array.ForEach(trainers, trainer => trainer.Step(1, ignoreStaleGrad: true));
        Check.That(trainers[0].KVStore?.Type == "device" && trainers[1].KVStore is null);
    }

    public static void TheRuntimeSeesAVariableThatTheProgramSets()
    {
        var weight = new Parameter("w", shape: 1);
        weight.Initialize(ctx: [MX.Cpu(0), MX.Cpu(1)]);
        foreach (string? setting in new[] { "0", null })
        {
            Environment.SetEnvironmentVariable("MXNET_UPDATE_ON_KVSTORE", setting);
            var trainer = new Trainer([weight], "sgd");
            trainer.Step(1, ignoreStaleGrad: true);
            Check.That(trainer.UpdateOnKVStore == (setting is null));
        }
    }

    /// <summary>One weight, the loss w² split over the contexts, and Adam at 0.1.</summary>
    private sealed class Toy
    {
        private readonly Parameter weight;

        public Toy(double start, params long[] devices)
        {
            weight = new Parameter("w", shape: 1, init: new Constant(start));
            weight.Initialize(ctx: devices.Select(id => MX.Cpu(id)).ToArray());
            Trainer = new Trainer([weight], new Adam(learningRate: 0.1));
        }

        public Trainer Trainer { get; }

        public List<NDArray> Train(int steps)
        {
            List<NDArray> copies = [.. weight.ListData()];
            for (int step = 0; step < steps; step++)
            {
                using (Autograd.Record())
                {
                    copies.ForEach(w => (w * w / copies.Count).Backward());
                }

                Trainer.Step(1);
            }

            return copies;
        }
    }
}
