namespace MXLoom.Interop;

/// <summary>A tuple, which is passed as a record is.</summary>
internal sealed class TupleFields(ITuple tuple) : IRecord
{
    public object?[] Fields { get; } = [.. Enumerable.Range(0, tuple.Length).Select(position => tuple[position])];
}
