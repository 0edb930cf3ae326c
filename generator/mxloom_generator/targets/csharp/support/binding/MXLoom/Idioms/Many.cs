using System.Collections;

namespace MXLoom;

/// <summary>A list, to which a single item converts implicitly.</summary>
[CollectionBuilder(typeof(Many), nameof(Many.Of))]
public readonly struct Many<T> : IReadOnlyList<T>, IWrapper
{
    private readonly T[]? items;

    internal Many(T[] items) => this.items = items;

    /// <inheritdoc/>
    public int Count => items?.Length ?? 0;

    object? IWrapper.Content => items;

    /// <inheritdoc/>
    public T this[int index] => (items ?? [])[index];

    /// <summary>A list of one.</summary>
    public static implicit operator Many<T>(T item) => new([item]);

    /// <summary>A list of the array's items.</summary>
    public static implicit operator Many<T>(T[] items) => new(items ?? []);

    /// <summary>A list of the list's items.</summary>
    public static implicit operator Many<T>(List<T> items) => new([.. items ?? []]);

    /// <inheritdoc/>
    public IEnumerator<T> GetEnumerator() => ((IEnumerable<T>)(items ?? [])).GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

/// <summary>Builds a <see cref="Many{T}"/> for a collection expression.</summary>
public static class Many
{
    /// <summary>A list of these items.</summary>
    public static Many<T> Of<T>(ReadOnlySpan<T> items) => new(items.ToArray());
}
