using MXLoom;

internal static class PredictorTests
{
    private static Symbol Dense => Sym.FullyConnected(Sym.Var("data"), numHidden: 1, noBias: true, name: "fc");

    private static Dictionary<string, NDArray> Weights => new() { ["fc_weight"] = ND.Array(new float[,] { { 1, 1000 } }) };

    public static void EachThreadGetsItsOwnAnswer()
    {
        using var predictor = new Predictor(Dense, Weights);
        Task[] threads = [.. Enumerable.Range(0, 8).Select(thread => Task.Factory.StartNew(
            () =>
            {
                for (int call = 0; call < 100; call++)
                {
                    // More batch sizes than the pool keeps.
                    int rows = call % 2 == 0 ? 1 : call;
                    float[] data = [.. Enumerable.Repeat(new float[] { call, thread }, rows).SelectMany(row => row)];
                    Check.That(predictor.Predict(data, (rows, 2)).SequenceEqual(Enumerable.Repeat(call + (1000f * thread), rows)));
                }
            },
            TaskCreationOptions.LongRunning))];
        Task.WaitAll(threads);
    }

    public static void TwoCallsRunAtOnce()
    {
        using var meeting = new Barrier(2);
        Operator.Register("meet", _ => new MeetProp(meeting));
        using var predictor = new Predictor(Sym.Custom([Sym.Var("data")], "meet"), new Dictionary<string, NDArray>());
        Task<float[]> other = Task.Factory.StartNew(() => predictor.Predict([1f], 1), TaskCreationOptions.LongRunning);
        Check.That(predictor.Predict([2f], 1) is [2] && other.Result is [1]);
    }

    public static void ResultsAndWeightsAreCopies()
    {
        Dictionary<string, NDArray> weights = Weights;
        var predictor = new Predictor(Dense, weights);
        weights["fc_weight"].Assign(0);
        NDArray first = predictor.Predict(new float[,] { { 1, 0 } });
        Check.Holds(predictor.Predict(ND.Array(new float[,] { { 2, 0 } })), 2);
        Check.Holds(first, 1);

        float[] room = [0, -1];
        Check.That(predictor.Predict([3, 1], (1, 2), room) == (1, 1) && room is [1003, -1]);
        Check.Throws<InvalidValueException>(() => predictor.Predict([3, 1], (1, 2), []), "do not fit");
    }

    public static void AnExportedBlockPredictsInInferenceMode() => Check.InFolder(folder =>
    {
        var net = new HybridSequential { new Dense(3), new BatchNorm(), new Dropout(0.5) };
        net.Initialize(new Xavier());
        net.Hybridize();
        NDArray x = ND.Array(new float[,] { { 1, 2 }, { 3, 5 } });
        double[] expected = net.Call(x).ToArray<double>();
        net.Export($"{folder}/net");
        using FileStream graph = File.OpenRead($"{folder}/net-symbol.json"), weights = File.OpenRead($"{folder}/net-0000.params");
        using Scope training = Autograd.Record();
        Check.Holds(Predictor.Load($"{folder}/net").Predict(x), expected);
        Check.Holds(Predictor.FromBytes(graph, weights).Predict(x), expected);
    });

    public static void SeveralInputsGoByName()
    {
        Symbol a = Sym.Var("a"), b = Sym.Var("b");
        var predictor = new Predictor(Sym.Group([a - b, a]), Weights, inputNames: ["a", "b"]);
        var outputs = predictor.PredictMany(new Dictionary<string, ArrayLike> { ["b"] = new float[] { 1 }, ["a"] = ND.Full(1, 5) });
        Check.Holds(outputs[0], 4);
        Check.Holds(outputs[1], 5);
        Check.Throws<PreconditionException>(() => predictor.Predict(ND.Ones(1)), "by name");
        Check.Throws<InvalidValueException>(() => predictor.PredictMany(new Dictionary<string, ArrayLike> { ["a"] = ND.Ones(1) }), "a, b");
    }

    public static void OnlyALabelMayLackAValue()
    {
        Check.Holds(new Predictor(Sym.LinearRegressionOutput(Dense, Sym.Var("y")), Weights).Predict(ND.Ones((1, 2))), 1001);
        Check.Throws<InvalidValueException>(() => _ = new Predictor(Dense - Sym.Var("label"), Weights), "label: neither");
        Check.Throws<InvalidValueException>(() => _ = new Predictor(Dense, new Dictionary<string, NDArray>()), "fc_weight: neither");
        Check.Throws<InvalidValueException>(() => _ = new Predictor(Dense, Weights, inputNames: "image"), "without a value are data");
    }

    public static void EachWayToMakeOneTakesItsNamesAndContext() => Check.InFolder(folder =>
    {
        Symbol net = Sym.BatchNorm(Sym.Var("x"), eps: 0, name: "n");
        Dictionary<string, NDArray> weights = new() { ["n_gamma"] = ND.Ones(1), ["n_beta"] = ND.Ones(1) };
        Dictionary<string, NDArray> states = new() { ["n_moving_mean"] = ND.Ones(1), ["n_moving_var"] = ND.Full(1, 4) };
        Model.SaveCheckpoint($"{folder}/net", 0, Sym.Var("data"), weights, states);
        Model.SaveCheckpoint($"{folder}/other", 2, net, weights, states);
        byte[] graph = File.ReadAllBytes($"{folder}/other-symbol.json"), values = File.ReadAllBytes($"{folder}/other-0002.params");
        Predictor[] predictors =
        [
            new(net, weights, states, "x", MX.Cpu(1)),
            Predictor.LoadAsync($"{folder}/other", 2, "x", MX.Cpu(1)).Result,
            Predictor.FromBytes(graph.AsSpan(), values.AsSpan(), "x", MX.Cpu(1)),
        ];
        foreach (Predictor predictor in predictors)
        {
            NDArray output = predictor.Predict(ND.Full((1, 1), 5));
            Check.Holds(output, 3);
            Check.That(output.Context == MX.Cpu(1) && predictor is { InputNames: ["x"], OutputNames: ["n_output"] });
        }

        Check.That(Predictor.LoadAsync($"{folder}/net").Result.InputNames is ["data"]);
    });

    private sealed class MeetProp(Barrier meeting) : CustomOpProp
    {
        public override CustomOp CreateOperator(Context ctx, IReadOnlyList<Shape> inShapes, IReadOnlyList<DType> inDTypes) => new Meet(meeting);
    }

    private sealed class Meet(Barrier meeting) : CustomOp
    {
        public override void Forward(
            bool isTrain, IReadOnlyList<GradReq> req, IReadOnlyList<NDArray> inData, IReadOnlyList<NDArray> outData, IReadOnlyList<NDArray> aux)
        {
            Check.That(meeting.SignalAndWait(TimeSpan.FromSeconds(60)));
            Assign(outData[0], req[0], inData[0]);
        }
    }
}
