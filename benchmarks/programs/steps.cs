// steps.cs add|mlp: prints a result, then times as many steps as each line of input asks.
using System.Diagnostics;
using MXLoom;

Rand.Seed(1);
var a = ND.Ones([10]);
var net = Sym.Var("data");
foreach (int units in new[] { 128, 64 })
{
    net = Sym.Activation(Sym.FullyConnected(net, numHidden: units), actType: ActivationType.Relu);
}

var model = new Module(Sym.SoftmaxOutput(Sym.FullyConnected(net, numHidden: 10), name: "softmax"));
model.Bind([new DataDesc("data", [128, 784])], [new DataDesc("softmax_label", [128])]);
model.InitParams(new Xavier());
model.InitOptimizer(optimizerParams: new Dictionary<string, object?> { ["momentum"] = 0.9 });
var batch = new DataBatch([NDRandom.Normal(shape: [128, 784])], [ND.Zeros([128])]);

Func<int, NDArray> run = args[0] == "add" ? Add : Train;
Console.WriteLine(FormattableString.Invariant($"[{ND.Norm(run(3)).ToScalar()}]"));
while (int.TryParse(Console.ReadLine(), out int count))
{
    long start = Stopwatch.GetTimestamp();
    run(count);
    Console.WriteLine(FormattableString.Invariant($"[{Stopwatch.GetElapsedTime(start).TotalSeconds / count}, null]"));
}

NDArray Add(int count)
{
    for (int i = 0; i < count; i++)
    {
        using var sum = a + a;
    }

    return a + a;
}

NDArray Train(int count)
{
    for (int i = 0; i < count; i++)
    {
        model.ForwardBackward(batch);
        model.Update();
    }

    return model.Outputs[0];
}
