namespace MXLoom.Interop;

/// <summary>Elements that are passed as one block of memory, and not as a list of numbers.</summary>
/// <remarks>They are in <c>Source</c>, or else at <c>Address</c>, which the caller has pinned.</remarks>
internal sealed record HostArray(int ElementType, long[] Lengths, Array? Source, nint Address = 0)
{
    public static readonly (Type Type, int Size)[] ElementTypes =
    [
        (typeof(float), 4), (typeof(double), 8), (typeof(Half), 2), (typeof(byte), 1),
        (typeof(int), 4), (typeof(sbyte), 1), (typeof(long), 8), (typeof(bool), 1),
    ];

    public long Bytes => Lengths.Aggregate((long)ElementTypes[ElementType].Size, (size, length) => checked(size * length));

    public static int CodeOf(Type? element) => Array.FindIndex(ElementTypes, each => each.Type == element);

    /// <summary>Any other value comes back as it is.</summary>
    public static object? Around(object? value)
    {
        if (value is not Array array || CodeOf(array.GetType().GetElementType()) is not (>= 0 and int code))
        {
            return value is Array { Rank: > 1 }
                ? throw Catalog.CreateException("type", $"the elements of a {value.GetType().Name} have no dtype")
                : value;
        }

        return new HostArray(code, [.. Enumerable.Range(0, array.Rank).Select(array.GetLongLength)], array);
    }
}
