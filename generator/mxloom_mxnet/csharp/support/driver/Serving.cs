using MXLoom;

/// <summary>Repeats a module's prediction with a predictor and with a sequence of batches, which only C# has.</summary>
internal static class Serving
{
    /// <summary>The suite checks <paramref name="expected"/> against its model, so agreeing with it is enough.</summary>
    public static void Compare(Module module, PredictionInput input, NDArray expected)
    {
        if (input.Value is DataIter || module is not { DataNames: [string name], OutputNames.Count: 1 })
        {
            return;
        }

        NDArray given = input.Value as NDArray ?? ND.Array(input.AsArray());
        float[] elements = new float[given.Size];
        given.CopyTo<float>(elements);
        NDArray data = ND.Zeros(given.Shape);
        data.CopyFrom<float>(elements);

        using DataIter batches = DataIter.From([new DataBatch([data])], name);
        Require("a sequence of batches", module.Predict(batches).AsNDArray().ToArray<float>(), expected);

        ModelParams values = module.GetParams();
        using var predictor = new Predictor(module.Symbol, values.ArgParams, values.AuxParams, name);
        Require("a predictor", predictor.PredictAsync(elements, given.Shape).GetAwaiter().GetResult(), expected);
    }

    private static void Require(string source, float[] actual, NDArray expected)
    {
        float[] wanted = expected.ToArray<float>();
        if (actual.Length != wanted.Length || !actual.Zip(wanted).All(pair => Math.Abs(pair.First - pair.Second) <= 1e-5 * (1 + Math.Abs(pair.Second))))
        {
            throw new InvalidDataException($"{source} gives [{string.Join(", ", actual)}], and the module [{string.Join(", ", wanted)}]");
        }
    }
}
