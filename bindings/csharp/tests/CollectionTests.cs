using MXLoom;

/// <summary>The binding's collections and values keep the contracts of .NET's own.</summary>
internal static class CollectionTests
{
    public static void ALiveDictionaryFollowsADictionary()
    {
        var sgd = new SGD();
        IDictionary<Key, double> model = new Dictionary<Key, double>(), live = sgd.LrMult, loose = new LiveDictionary<Key, double>();
        Func<IDictionary<Key, double>, object?>[] steps =
        [
            map => map["a"] = 1,
            map => map.TryAdd("b", 2),
            map => Done(() => map.Add(new("c", 3))),
            map => Check.Throws<ArgumentException>(() => map.Add("a", 4)) is not null,
            map => (map.IsReadOnly, map.Count, map.ContainsKey("a"), map.ContainsKey("z"), map["b"]),
            map => (map.TryGetValue("c", out double found), found, map.TryGetValue("z", out _)),
            map => (map.Contains(new("a", 1)), map.Contains(new("a", 2)), map.Remove(new KeyValuePair<Key, double>("a", 2))),
            map => string.Join(" ", map.ToArray()) + string.Join(" ", map.Keys) + map.Values.Sum(),
            map => (map.Remove(new KeyValuePair<Key, double>("a", 1)), map.Remove("b"), map.Remove("z")),
            map => Done(map.Clear),
        ];
        foreach (var step in steps)
        {
            object? expected = step(model);
            Check.That(Equals(step(live), expected) && Equals(step(loose), expected), $"a step gives {expected}");
            Check.That(new[] { live, loose, sgd.LrMult }.All(map => map.SequenceEqual(model)));
        }
    }

    public static void ALiveListFollowsAList()
    {
        NDArray[] arrays = [ND.Ones(1), ND.Ones(2), ND.Ones(3), ND.Ones(4)];
        var batch = new DataBatch([arrays[0]]);
        IList<NDArray> model = [arrays[0]], live = batch.Data, loose = (LiveList<NDArray>)new List<NDArray> { arrays[0] };
        Action<IList<NDArray>>[] steps =
        [
            list => list.Add(arrays[1]),
            list => list.Insert(1, arrays[2]),
            list => list[2] = arrays[3],
            list => list.RemoveAt(1),
            list => list.Clear(),
        ];
        foreach (var step in steps)
        {
            Array.ForEach([model, live, loose], step);
            Check.That(new[] { live, loose, batch.Data }.All(list => list.SequenceEqual(model)));
        }
    }

    public static void ShapesAndContextsCompareByValue()
    {
        Shape shape = (1, 2, 3, 4, 5);
        Check.That(shape == [1, 2, 3, 4, 5] && !(shape != new[] { 1, 2, 3, 4, 5 }) && shape != (1, 2, 3, 4) && shape.ToString() == "(1, 2, 3, 4, 5)");
        Check.That(shape.Equals((object)(Shape)new long[] { 1, 2, 3, 4, 5 }) && !shape.Equals((object)(Shape)1) && !shape.Equals("text"));
        Check.That(new HashSet<Shape> { (1, 2, 3), Shape.Of([1, 2, 3]), (3, 2, 1), default }.Count == 3);
        Check.That(MX.Cpu(1) != MX.Cpu(2) && !(MX.Cpu(1) != MX.Cpu(1)) && !(MX.Cpu() == null));
        Check.That(new HashSet<Context> { MX.Cpu(1), MX.Cpu(2), MX.Cpu(1) }.Count == 2);
        Check.That(default(Many<string>).Count == 0 && (Many<string>)new List<string> { "a", "b" } is ["a", "b"]);
    }

    public static void ContainersOfBlocksCanBeIndexedAndEnumerated()
    {
        Dense first = new(1, prefix: "first_"), second = new(1, prefix: "second_");
        var hybrid = new HybridSequential { first, second };
        Check.That(hybrid[1] == second && hybrid.SequenceEqual([first, second]) && new Sequential { second }.Single() == second);
        ParameterDict parameters = hybrid.CollectParams();
        Check.That(parameters.Count() == 4 && parameters["second_bias"] == parameters.Last());
    }

    public static void ACopyFollowsEveryKindOfReference()
    {
        NDArray x = ND.Ones(1);
        using var stream = new MemoryStream();
        var grid = Array.CreateInstance(typeof(NDArray), [2, 3], [1, 5]);
        grid.SetValue(x, 2, 6);
        Func<double> read = x.ToScalar, both = read + read;
        var original = new Holder(x) { Others = [grid, new HashSet<NDArray> { x }, read, both, stream, typeof(int), new[] { 1.5 }] };
        original.Next = original;

        Holder copy = Copying.DeepCopyAll(original);
        copy.Array.Assign(2);
        Check.Holds(x, 1);
        Check.That(copy != original && copy.Next == copy);
        Check.That(((Array)copy.Others[0]).Cast<NDArray?>().SequenceEqual([null, null, null, null, copy.Array, null]));
        Check.That(((HashSet<NDArray>)copy.Others[1]).Contains(copy.Array) && ((Func<double>)copy.Others[2])() == 2);
        Check.That(copy.Others[3..6].SequenceEqual(original.Others[3..6], ReferenceEqualityComparer.Instance));
        Check.That(copy.Others[6] is double[] and [1.5] && copy.Others[6] != original.Others[6]);
        Check.That(Copying.FromBytes<IReadOnlyList<NDArray>>(Copying.ToBytes([x, copy.Array])).Select(each => each.ToScalar()).SequenceEqual([1, 2]));
    }

    public static void EndlessNestingIsAnErrorAndNoCrash()
    {
        var chain = new Holder(ND.Ones(1));
        for (int i = 0; i < 200_000; i++)
        {
            chain = new Holder(chain.Array) { Next = chain };
        }

        Check.Throws<InsufficientExecutionStackException>(() => Copying.DeepCopyAll(chain));
        List<object> circle = [];
        circle.Add(circle);
        Check.Throws<InvalidValueException>(() => Library.ToBytes(circle), "contains itself");
    }

    public static void ScopesEndOnceAndHandOnWhatIsKept()
    {
        NDArray kept, later;
        using (new DisposeScope())
        {
            var inner = new DisposeScope();
            kept = inner.Keep(ND.Ones(1));
            inner.Dispose();
            Check.That(!kept.IsDisposed);
            later = ND.Ones(1);
        }

        Check.That(kept.IsDisposed && later.IsDisposed && kept.ToString() == "<disposed NDArray>");
        Scope paused = Autograd.Pause();
        paused.Dispose();
        using Scope recording = Autograd.Record();
        paused.Dispose();
        Check.That(Autograd.IsRecording());
    }

    public static void TypedOptionsSetWhatTheirConstructorSets()
    {
        var weight = new Parameter("w", shape: 1);
        weight.Initialize();
        var trainer = new Trainer([weight], new AdamOptions { Beta1 = 0.5, ClipGradient = 2, LazyUpdate = false });
        Check.That(trainer.Optimizer is Adam { Beta1: 0.5, Beta2: 0.999, ClipGradient: 2, LazyUpdate: false });
    }

    private static object? Done(Action action)
    {
        action();
        return null;
    }

    private class Owner(NDArray array)
    {
        public NDArray Array { get; } = array;
    }

    private sealed class Holder(NDArray array) : Owner(array)
    {
        public Holder? Next { get; set; }

        public object[] Others { get; init; } = [];
    }
}
