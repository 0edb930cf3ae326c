using System.Collections;
using System.Diagnostics.CodeAnalysis;

namespace MXLoom;

/// <summary>A property's dictionary, which writes changes through to the object. Reads see a snapshot from when the property was read, plus those changes.</summary>
public sealed class LiveDictionary<TKey, TValue> : IDictionary<TKey, TValue>, IReadOnlyDictionary<TKey, TValue>
    where TKey : notnull
{
    private readonly Dictionary<TKey, TValue> entries;
    private readonly (RuntimeObject Owner, string Key)? source;

    /// <summary>An empty dictionary that belongs to no object.</summary>
    public LiveDictionary() => entries = [];

    private LiveDictionary(IReadOnlyDictionary<TKey, TValue> entries, (RuntimeObject, string)? source) =>
        (this.entries, this.source) = (new(entries), source);

    /// <inheritdoc/>
    public int Count => entries.Count;

    /// <inheritdoc/>
    public ICollection<TKey> Keys => entries.Keys;

    /// <inheritdoc/>
    public ICollection<TValue> Values => entries.Values;

    bool ICollection<KeyValuePair<TKey, TValue>>.IsReadOnly => false;

    IEnumerable<TKey> IReadOnlyDictionary<TKey, TValue>.Keys => Keys;

    IEnumerable<TValue> IReadOnlyDictionary<TKey, TValue>.Values => Values;

    /// <inheritdoc/>
    public TValue this[TKey key]
    {
        get => entries[key];
        set
        {
            Send("+=", new Dictionary<TKey, TValue> { [key] = value });
            entries[key] = value;
        }
    }

    /// <summary>A dictionary of these entries, to assign to a property.</summary>
    public static implicit operator LiveDictionary<TKey, TValue>(Dictionary<TKey, TValue> entries) => new(entries, null);

    /// <inheritdoc/>
    public void Add(TKey key, TValue value) =>
        this[key] = ContainsKey(key) ? throw new ArgumentException($"The key {key} is already there.", nameof(key)) : value;

    /// <inheritdoc/>
    public bool Remove(TKey key)
    {
        Send("-=", key);
        return entries.Remove(key);
    }

    /// <inheritdoc/>
    public void Clear()
    {
        Send("=", new Dictionary<TKey, TValue>());
        entries.Clear();
    }

    /// <inheritdoc/>
    public bool ContainsKey(TKey key) => entries.ContainsKey(key);

    /// <inheritdoc/>
    public bool TryGetValue(TKey key, [MaybeNullWhen(false)] out TValue value) => entries.TryGetValue(key, out value);

    /// <inheritdoc/>
    public IEnumerator<KeyValuePair<TKey, TValue>> GetEnumerator() => entries.GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    void ICollection<KeyValuePair<TKey, TValue>>.Add(KeyValuePair<TKey, TValue> item) => Add(item.Key, item.Value);

    bool ICollection<KeyValuePair<TKey, TValue>>.Contains(KeyValuePair<TKey, TValue> item) => entries.Contains(item);

    bool ICollection<KeyValuePair<TKey, TValue>>.Remove(KeyValuePair<TKey, TValue> item) => entries.Contains(item) && Remove(item.Key);

    void ICollection<KeyValuePair<TKey, TValue>>.CopyTo(KeyValuePair<TKey, TValue>[] array, int arrayIndex) =>
        ((ICollection<KeyValuePair<TKey, TValue>>)entries).CopyTo(array, arrayIndex);

    internal static LiveDictionary<TKey, TValue>? Of(RuntimeObject owner, string key) =>
        Calls.Call<IReadOnlyDictionary<TKey, TValue>?>(key, [owner]) is { } entries ? new(entries, (owner, key)) : null;

    private void Send(string operation, object argument)
    {
        if (source is var (owner, key))
        {
            Calls.Call(key + operation, [owner, argument]);
        }
    }
}
