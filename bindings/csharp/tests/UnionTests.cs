using System.Reflection;
using System.Runtime.CompilerServices;
using MXLoom;

internal static class UnionTests
{
    private static readonly Type[] Unions =
        [.. typeof(Operand).Assembly.GetExportedTypes().Where(type => type.IsValueType && type.GetProperty("None") is not null)];

    public static void NoneHoldsNothing()
    {
        Check.That(Unions.Length > 40);
        foreach (Type union in Unions)
        {
            object none = union.GetProperty("None")!.GetValue(null)!;
            Check.That(ValueOf(none) is null && none.ToString() == "", union.Name);
        }
    }

    public static void EachConversionKeepsItsValue()
    {
        foreach (Type union in Unions.Except([typeof(Subscript)]))
        {
            int tried = 0;
            foreach (MethodInfo conversion in union.GetMethods().Where(method => method.Name == "op_Implicit"))
            {
                if (Sample(conversion.GetParameters()[0].ParameterType) is { } sample)
                {
                    Check.That(sample.Equals(ValueOf(conversion.Invoke(null, [sample])!)), $"{conversion} keeps its value");
                    tried++;
                }
            }

            Check.That(tried > 0, union.Name);
        }
    }

    public static void AVectorArrivesAsAnArrayAndNotAsAList()
    {
        using Scope dry = Library.DryRun(["NDArray.assign", "Parameter.set_data"]);
        bool[] truths = [true, false];
        Check.Throws<StateException>(() => ND.Ones(2).Assign(truths), "{\"array\": [true, false]}");
        Check.Throws<StateException>(() => new Parameter("w").SetData(truths), "{\"array\": [true, false]}");
    }

    private static object? ValueOf(object union) => union.GetType().GetProperty("Value")!.GetValue(union);

    private static object? Sample(Type type) => type switch
    {
        _ when type == typeof(string) => "text",
        _ when type == typeof(Array) => new float[1],
        _ when type == typeof(Context) => MX.Cpu(),
        { IsArray: true } => Array.CreateInstance(type.GetElementType()!, 1),
        _ when type.IsAbstract || type.IsAssignableTo(typeof(Delegate)) => null,
        _ => RuntimeHelpers.GetUninitializedObject(type),
    };
}
