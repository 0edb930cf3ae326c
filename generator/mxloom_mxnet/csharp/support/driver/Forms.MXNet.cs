using MXLoom;

internal sealed partial class Forms
{
    /// <summary>Replaces an optimizer's name and its map of settings by one typed record.</summary>
    static partial void Prepare(Member member, object?[] values)
    {
        int at = Array.FindIndex(values, value => value is OptimizerLike { Value: string });
        if (at >= 0
            && member.Method.GetParameters().ElementAtOrDefault(at + 1)?.Name == "optimizerParams"
            && values[at + 1] is IReadOnlyDictionary<string, object?> settings
            && OptionRecords.Filled(((OptimizerLike)values[at]!).AsString(), settings.Select(each => (each.Key, each.Value))) is OptimizerOptions options)
        {
            (values[at], values[at + 1]) = ((OptimizerLike)options, null);
        }
    }

    partial void Check(object? receiver, object?[] values, object? outcome)
    {
        if (receiver is Module module && IsBuiltIn(module) && outcome is Arrays { Value: NDArray expected })
        {
            Quietly(() => Serving.Compare(module, (PredictionInput)values[0]!, expected));
        }
    }
}
