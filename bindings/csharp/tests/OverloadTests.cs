using MXLoom;

/// <summary>Tasks, streams, spans, typed options and sequences.</summary>
internal static class OverloadTests
{
    private static Symbol Net =>
        Sym.LinearRegressionOutput(Sym.FullyConnected(Sym.Var("data"), numHidden: 1, name: "fc"), name: "softmax");

    public static async Task CancellingStopsBeforeTheNextBatch()
    {
        var module = new Module(Net);
        using var stop = new CancellationTokenSource();
        int batches = 0;
        BatchEndFunction count = _ => stop.CancelIf(++batches == 3);
        Task fitting = module.FitAsync(Ones(), evalMetric: ["mse"], batchEndCallback: [count], numEpoch: 1000, cancellationToken: stop.Token);
        await Task.WhenAny(fitting);
        Check.That(fitting.IsCanceled && batches == 3);

        Task<IReadOnlyList<NamedValue>> late = module.ScoreAsync(Ones(), ["mse"], cancellationToken: stop.Token);
        await Task.WhenAny(late);
        Check.That(late.IsCanceled);
        await module.FitAsync(Ones(), evalMetric: ["mse"], batchEndCallback: [count], numEpoch: 1);
        Check.That(batches == 5);
    }

    public static async Task ACallThatWaitsForAnotherCanBeCancelled()
    {
        var module = new Module(Net);
        module.Fit(Ones(), evalMetric: ["mse"], numEpoch: 1);
        using var stopFirst = new CancellationTokenSource();
        var started = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        IEnumerable<DataBatch> Endless()
        {
            DataBatch batch = Batch(2);
            while (true)
            {
                yield return batch;
                started.TrySetResult();
            }
        }

        Task first = module.ScoreAsync(DataIter.From(Endless()), ["mse"], cancellationToken: stopFirst.Token);
        await started.Task;
        using var stopSecond = new CancellationTokenSource(50);
        Task second = module.ScoreAsync(Ones(), ["mse"], cancellationToken: stopSecond.Token);
        await Task.WhenAny(second, Task.Delay(TimeSpan.FromSeconds(60)));
        bool firstWentOn = !first.IsCompleted;
        stopFirst.Cancel();
        await Task.WhenAny(first);
        Check.That(second.IsCanceled && firstWentOn && first.IsCanceled);
    }

    public static async Task ATaskFailsWithTheCallsException()
    {
        Task loading = Model.LoadCheckpointAsync("absent", 0);
        await Task.WhenAny(loading);
        Check.That(loading.Exception?.InnerException is FileException error && error.Message.Contains("absent-symbol.json"));
    }

    public static void AStreamStandsForAFile()
    {
        Dense saved = new(2, inUnits: 1), loaded = new(2, inUnits: 1);
        saved.Initialize(new Constant(3));
        using var stream = new MemoryStream();
        stream.WriteByte(42);
        saved.SaveParameters(stream);
        stream.Position = 1;
        loaded.LoadParameters(stream);
        Check.Holds(loaded.Call(ND.Ones((1, 1))), 3, 3);
        Check.Holds(ND.LoadFromBuffer(stream.ToArray().AsSpan(1)).AsDictionary()["weight"], 3, 3);
        Check.Throws<MXNetException>(() => ND.Load(new MemoryStream([1, 2, 3])), "the stream");
    }

    public static void SpansAreCopiedBothWays()
    {
        NDArray matrix = ND.Zeros((2, 2));
        matrix.CopyFrom<int>([1, 2, 3, 4]);
        double[] room = [0, 0, 0, 0, -1];
        matrix.Transpose().CopyTo<double>(room);
        Check.That(room is [1, 3, 2, 4, -1]);
        Check.Throws<InvalidValueException>(() => matrix.CopyFrom<float>([1]), "1 elements do not have shape (2, 2)");
        Check.Throws<InvalidValueException>(() => matrix.CopyTo<float>(new float[3]), "4 elements do not fit in a span of 3");
    }

    public static void AVectorInARecordStaysAnArray()
    {
        byte[] packed = Recordio.Pack(new IRHeader(0, new float[] { 1, 2 }, 7, 0), [9]);
        Check.That(Recordio.Unpack(packed).Header.Label.AsArray() is float[] and [1f, 2f]);
    }

    public static void OptionsLetTheModuleDivideByTheBatchSize()
    {
        var module = new Module(Net);
        module.Fit(
            Ones(),
            evalMetric: [new MSEOptions { Name = "error" }],
            optimizer: new SGDOptions { LearningRate = 0.25, Momentum = 0.5 },
            initializer: new ConstantOptions { Value = 0 },
            numEpoch: 1);
        Check.That(module.Optimizer is SGD { RescaleGrad: 0.5, Momentum: 0.5, LearningRate: 0.25 });
        Check.Holds(module.GetParams().ArgParams["fc_weight"], 0.5);
        Check.Throws<InvalidValueException>(
            () => module.InitOptimizer(optimizer: new SGDOptions(), optimizerParams: new Dictionary<string, object?> { ["wd"] = 1 }),
            "set wd in the SGDOptions");
    }

    public static void EveryOptimizersOptionsMakeThatOptimizer()
    {
        Type[] records = [.. typeof(OptimizerOptions).Assembly.GetExportedTypes().Where(type => type.BaseType == typeof(OptimizerOptions))];
        Check.That(records.Length > 10);
        var weight = new Parameter("w", shape: 1);
        weight.Initialize();
        foreach (Type record in records)
        {
            var options = (OptimizerOptions)Activator.CreateInstance(record)!;
            Optimizer byName = new Trainer([weight], options).Optimizer;
            Check.That($"{byName.GetType().Name}Options" == record.Name && byName.LearningRate == options.Create().LearningRate);
        }
    }

    public static void ASequenceIsEnumeratedOnceForEachEpoch()
    {
        int enumerations = 0;
        IEnumerable<DataBatch> Batches()
        {
            enumerations++;
            yield return Batch(2);
            yield return Batch(1);
        }

        var module = new Module(Net);
        using DataIter batches = DataIter.From(Batches());
        module.Fit(batches, evalMetric: ["mse"], numEpoch: 3);
        Check.That(enumerations == 3 && module.Optimizer!.NumUpdate == 6);
        Check.That(module.Predict(batches).AsNDArray().Shape == (3, 1));
    }

    public static void AnEmptyEpochIsAnError()
    {
        Check.Throws<InvalidValueException>(() => DataIter.From([]), "no batches");
        Check.Throws<InvalidValueException>(() => DataIter.From([Batch(1)], ["a", "b"]), "dataNames has 2 names");
        var queue = new Queue<DataBatch>([Batch(2)]);
        IEnumerable<DataBatch> Drained()
        {
            while (queue.TryDequeue(out DataBatch? batch))
            {
                yield return batch;
            }
        }

        Check.Throws<InvalidValueException>(() => new Module(Net).Fit(DataIter.From(Drained()), evalMetric: ["mse"], numEpoch: 2), "enumerated again");
    }

    public static void EachForeachIsAnEpoch()
    {
        NDArray samples = NDArray.FromSpan<float>([1, 2, 3, 4, 5]);
        Func<DataIter>[] makers =
        [
            () => new NDArrayIter(samples, batchSize: 2),
            () => new NDArrayIter(samples, batchSize: 2, lastBatchHandle: LastBatch.RollOver),
            () => new DataLoader(new ArrayDataset(samples), batchSize: 2, lastBatch: Remainder.Rollover),
        ];
        static string Epoch(DataIter batches) => string.Join(" ", batches.SelectMany(batch => batch.Data[0].ToArray<float>()));
        foreach (Func<DataIter> make in makers)
        {
            DataIter byItself = make(), byHand = make();
            for (int epoch = 0; epoch < 3; epoch++, byHand.Reset())
            {
                Check.That(Epoch(byHand) is { Length: > 0 } expected && Epoch(byItself) == expected);
            }
        }
    }

    private static NDArrayIter Ones() => new(ND.Ones((4, 1)), ND.Ones((4, 1)), batchSize: 2);

    private static DataBatch Batch(long rows) => new([ND.Ones((rows, 1))], [ND.Ones((rows, 1))]);

    private static void CancelIf(this CancellationTokenSource source, bool condition)
    {
        if (condition)
        {
            source.Cancel();
        }
    }
}
