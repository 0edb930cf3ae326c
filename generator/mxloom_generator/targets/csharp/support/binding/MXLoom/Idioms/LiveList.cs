using System.Collections.ObjectModel;

namespace MXLoom;

/// <summary>A property's list, which writes changes through to the object. Reads see a snapshot from when it was read or last changed.</summary>
public sealed class LiveList<T> : Collection<T>
{
    private readonly (RuntimeObject Owner, string Key)? source;

    /// <summary>An empty list that belongs to no object.</summary>
    public LiveList()
    {
    }

    private LiveList(IEnumerable<T> items, (RuntimeObject, string)? source)
        : base([.. items]) => this.source = source;

    /// <summary>A list of the array's items, to assign to a property.</summary>
    public static implicit operator LiveList<T>(T[] items) => new(items, null);

    /// <summary>A list of the list's items, to assign to a property.</summary>
    public static implicit operator LiveList<T>(List<T> items) => new(items, null);

    internal static LiveList<T>? Of(RuntimeObject owner, string key) =>
        Calls.Call<IReadOnlyList<T>?>(key, [owner]) is { } items ? new(items, (owner, key)) : null;

    /// <inheritdoc/>
    protected override void ClearItems() => Change(items => items.Clear());

    /// <inheritdoc/>
    protected override void InsertItem(int index, T item) =>
        Change(items => items.Insert(index == Count ? items.Count : index, item));

    /// <inheritdoc/>
    protected override void RemoveItem(int index) => Change(items => items.RemoveAt(index));

    /// <inheritdoc/>
    protected override void SetItem(int index, T item) => Change(items => items[index] = item);

    private void Change(Action<List<T>> edit)
    {
        var shown = (List<T>)Items;
        if (source is not var (owner, key))
        {
            edit(shown);
            return;
        }

        List<T> items = [.. Calls.Call<IReadOnlyList<T>?>(key, [owner]) ?? []];
        edit(items);
        Calls.Call($"{key}=", [owner, items]);
        shown.Clear();
        shown.AddRange(items);
    }
}
