// In the user's culture, sends numbers through a graph that is saved as the argument.
using MXLoom;

Sym.LeakyReLU(Sym.Var("x") - 127.5, slope: 0.75).Save(args[0]);
var inputs = new Dictionary<string, NDArray> { ["x"] = ND.Array(new[] { 0.5f }) };
Console.WriteLine(Sym.Load(args[0]).Eval(inputs: inputs)[0].ToScalar());
