using MXLoom;

internal static class HybridBlockTests
{
    private static readonly NDArray Sequence = ND.Sin(ND.Arange(24)).Reshape([2, 3, 4]);

    private static readonly Dictionary<string, Func<HybridBlock>> Children = new()
    {
        ["a layer with deferred shapes"] = () => new Dense(2),
        ["a layer with auxiliary states"] = () => new BatchNorm(),
        ["a layer that makes its own zero states"] = () => new LSTM(2),
    };

    public static void ResultsAndGradientsAreTheSameInBothModes()
    {
        foreach (var (kind, make) in Children)
        {
            HybridBlock child = make();
            Compare(kind, new Formula(x => Sym.Tanh(child.Trace(x)) * 2 + 1, child));
        }

        var cell = new GRUCell(2);
        Compare("an unrolled cell", new Formula(x => cell.UnrollGraph(3, x).Output, cell));
        var dense = new Dense(2);
        Compare("a constant of open size", new Formula(x => dense.Trace(x + Sym.Ones([0, 3, 4])), dense));
        Compare("several outputs", new Formula(x => Sym.SliceChannel(x, 3)[1] * Sym.SliceChannel(x, 3)[2]));
        Compare("a composed graph", new Formula(x => Sym.Square(Sym.Var("v")).Compose([x])));
    }

    public static void AHybridizedCellUnrollsInsideAnEagerBlock()
    {
        var cell = new GRUCell(2);
        var block = new Formula(x => cell.UnrollGraph(3, x).Output, cell);
        block.Initialize();
        double[] expected = block.Call(Sequence).ToArray<double>();
        cell.Hybridize();
        Check.Holds(block.Call(Sequence), expected);
    }

    public static void AnOperatorFailsWhereItIsCalled()
    {
        var block = new Formula(x =>
        {
            Check.Throws<MXNetException>(() => Sym.Dot(x, x), "dot");
            return x;
        });
        Check.Holds(block.Call(ND.Ones((1, 2))), 1, 1);
    }

    public static void AVariableThatIsNoParameterIsNamed()
    {
        var block = new Formula(x => x + Sym.Var("stray"));
        Check.Throws<MXNetException>(() => block.Call(Sequence), "'stray' is neither an input nor a parameter");
    }

    public static void ASymbolShowsItsArrayOnlyDuringTheCall()
    {
        Symbol? kept = null;
        string shown = "";
        new Formula(x =>
        {
            kept = x * 7;
            shown = kept.ToString()!;
            return kept;
        }).Call(ND.Ones(1));
        Check.That(shown.Contains("7."), shown);
        Check.That(kept!.Value is null);
    }

    private static void Compare(string kind, HybridBlock block)
    {
        block.Initialize();
        double[] eager = Pass(block);
        block.Hybridize();
        double[] hybridized = Pass(block);
        Check.That(eager.Length == hybridized.Length && eager.Zip(hybridized, (a, b) => Math.Abs(a - b) < 1e-5).All(near => near), kind);
    }

    /// <summary>The output, followed by the input's gradient.</summary>
    private static double[] Pass(HybridBlock block)
    {
        NDArray input = Sequence.Copy(), output;
        input.AttachGrad();
        using (Autograd.Record())
        {
            output = block.Call(input);
        }

        output.Backward();
        return [.. output.ToArray<double>(), .. input.Grad!.ToArray<double>()];
    }

    private sealed class Formula : HybridBlock
    {
        private readonly Func<Symbol, Symbol> compute;

        public Formula(Func<Symbol, Symbol> compute, HybridBlock? child = null)
        {
            this.compute = compute;
            if (child is not null)
            {
                RegisterChild(child);
            }
        }

        public override Symbol HybridForward(Symbol x, IReadOnlyDictionary<string, Symbol> parameters) => compute(x);
    }
}
