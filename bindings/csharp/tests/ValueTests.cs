using System.Globalization;
using System.Runtime.CompilerServices;
using MXLoom;

internal static class ValueTests
{
    public static void EveryDTypeRoundTrips()
    {
        RoundTrip(DType.Float32, float.MaxValue, float.Epsilon);
        RoundTrip(DType.Float64, double.MinValue, 0.1);
        RoundTrip(DType.Float16, Half.MaxValue, (Half)0.1);
        RoundTrip<byte>(DType.Uint8, 0, 255);
        RoundTrip<sbyte>(DType.Int8, -128, 127);
        RoundTrip(DType.Int32, int.MinValue, int.MaxValue);
        RoundTrip(DType.Int64, long.MinValue, long.MaxValue);
        RoundTrip(DType.Bool, true, false);
    }

    public static void ArraysKeepTheirAxes()
    {
        NDArray matrix = ND.Array(new int[,] { { 1, 2, 3 }, { 4, 5, 6 } });
        Check.That(matrix.Shape == (2, 3) && matrix.DType == DType.Float32);
        Check.That(((float[,])matrix.Transpose().ToArray())[2, 0] == 3);
        Check.That(ND.Array(new[] { new[] { 1.0 }, [2.0] }).Shape == (2, 1));
        Check.Throws<InvalidValueException>(() => NDArray.FromSpan<float>([1, 2, 3], (2, 2)), "3 elements");
    }

    public static void IndexersTakeIndicesAndRanges()
    {
        NDArray x = ND.Arange(12).Reshape((3, 4));
        Check.Holds(x[^1, 1..^1], 9, 10);
        Check.Holds(x[.., 0], 0, 4, 8);
        Check.Holds(x[ND.Array(new[] { 2, 0 }), 3], 11, 3);
        x[0] += 100;
        x.Set(-1, 1.., ^1);
        Check.Holds(x[.., 3], 103, -1, -1);
        Check.Throws<InvalidIndexException>(() => _ = x[3]);
        Check.Throws<InvalidIndexException>(() => _ = x[^0]);
    }

    public static void OperatorsWorkOnBothSides()
    {
        NDArray x = ND.Array(new float[] { 1, 4 });
        Check.Holds((8 / x) - (-x % 3) + (2 < x) + x.EqualTo(1), 7, 1);
        Check.That(x.ToString() == "[1. 4.]\n<NDArray 2 @cpu(0)>");
    }

    public static void ANumberBesideIntegersIsNotTruncated()
    {
        NDArray x = NDArray.FromSpan<int>([1, 2, 3]), bytes = NDArray.FromSpan<byte>([51, 255]);
        Check.Holds(x * 0.5, 0.5f, 1, 1.5f);
        Check.Holds(x.EqualTo(1.5), 0, 0, 0);
        Check.Holds(1.5 > x, 1, 0, 0);
        Check.Holds(x / 2, 0, 1, 1);
        Check.Holds(bytes / 255.0, 0.2f, 1);
        Check.Holds(bytes + 300, 351, 555);
        Check.Holds(-bytes, -51, -255);
        Check.That((NDArray.FromSpan<long>([0]) + long.MaxValue).ToArray<long>()[0] == long.MaxValue);
        Check.Throws<InvalidValueException>(() => x.MultiplyInPlace(0.5), "int32 cannot hold 0.5");
        Check.Holds(x, 1, 2, 3);
        var inputs = new Dictionary<string, NDArray> { ["x"] = x };
        Check.Holds((Sym.Var("x", dtype: DType.Int32) * 0.5).Eval(inputs: inputs)[0], 0.5f, 1, 1.5f);
    }

    public static void WritesAndCopiesLeaveGradientsRight()
    {
        NDArray w = ND.Ones(1), h = ND.Full(1, 2), y;
        w.AttachGrad();
        using (Autograd.Record())
        {
            y = w * h;
        }

        h[0] += 10;
        h.AddInPlace(1);
        y.Backward();
        Check.Holds(w.Grad!, 2);
        using (Autograd.Record())
        {
            NDArray t = ND.Zeros((2, 2));
            t[0][1] = w * 3;
            (t.Sum() + w).Backward();
            Check.Holds(w.Grad!, 4);
            ((ND.Array(w) * 2) + w.Copy()).Backward();
            Check.Holds(w.Grad!, 3);
        }

        NDArray x = ND.Arange(6).Reshape((2, 3)), rows = ND.Arange(2), columns = ND.Array(new[] { 2, 1 });
        Check.Holds(x[rows, columns], 2, 4);
        x[rows, columns] += 10;
        Check.Holds(x, 0, 1, 12, 3, 14, 5);
    }

    public static void UnionsGiveTheirAlternative()
    {
        OneOrMore parts = ND.Arange(4).Split(2, axis: 0);
        Check.Holds(parts.AsList()[1], 2, 3);
        Check.Throws<InvalidCastException>(() => parts.AsNDArray());
        foreach (NDArray whole in ND.Arange(2).Split(1, axis: 0))
        {
            Check.Holds(whole, 0, 1);
        }
    }

    public static void BindingSaysWhyItFails()
    {
        (Symbol sum, int line) = (Sym.ElemwiseAdd(Sym.Var("a"), Sym.Var("b"), name: "sum"), Line());
        var error = Check.Throws<MXNetException>(() => sum.Bind(MX.Cpu(), [ND.Ones(2), ND.Ones(3)]), "Error in operator sum");
        Check.That(error.Message.Contains($"ValueTests.cs:{line})"), error.Message);
        Check.Throws<MXNetException>(() => sum.Bind(MX.Gpu(99), [ND.Ones(2), ND.Ones(2)]), "gpu(99) is not available");
        Check.That((sum * 2).Origin!.Contains("ValueTests.cs:"));
        Check.Throws<InvalidTypeException>(() => ND.Zeros(1, dtype: (DType)99), "dtype");
        Check.Throws<InvalidTypeException>(() => ND.Relu(null!), "data");
    }

    public static void AGraphAndItsWeightsLoadFromBytes() => Check.InFolder(folder =>
    {
        ND.Save($"{folder}/x.params", new Dictionary<string, NDArray> { ["x"] = ND.Full(1, 2) });
        var values = ND.LoadFromBuffer(File.ReadAllBytes($"{folder}/x.params")).AsDictionary();
        Check.Holds(Sym.LoadJson((Sym.Var("x") * 3).ToJson()).Eval(inputs: values)[0], 6);
    });

    public static void DecimalCommasChangeNothing()
    {
        var commas = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        commas.NumberFormat.NumberDecimalSeparator = ",";
        (CultureInfo before, CultureInfo.CurrentCulture) = (CultureInfo.CurrentCulture, commas);
        Check.Holds(ND.Full(1, 0.5) - 127.5, -127);
        Check.That((Sym.Var("x") - 127.5).ToJson().Contains("\"127.5\""));
        CultureInfo.CurrentCulture = before;
    }

    private static int Line([CallerLineNumber] int line = 0) => line;

    private static void RoundTrip<T>(DType dtype, params T[] values)
        where T : unmanaged
    {
        NDArray array = NDArray.FromSpan<T>(values);
        Check.That(array.DType == dtype && array.ToArray<T>().SequenceEqual(values), dtype.ToString());
    }
}
