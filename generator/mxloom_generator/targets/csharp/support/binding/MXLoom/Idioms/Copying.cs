namespace MXLoom;

/// <summary>Copies and serializes the library's objects. Shared references stay shared in the copy.</summary>
public static class Copying
{
    /// <summary>An independent copy, with copies of a subclass's fields. Delegates are shared.</summary>
    public static T DeepCopy<T>(this T value)
        where T : RuntimeObject => DeepCopyAll(value);

    /// <summary>Copies several objects together, given in a tuple, a collection or a class of your own.</summary>
    public static T DeepCopyAll<T>(T values) => (T)new Copier().Copy(values)!;

    /// <summary>Serializes an object for <see cref="FromBytes"/>, in any language. It rejects delegates and subclasses.</summary>
    public static byte[] ToBytes(this RuntimeObject value) => Calls.Call<byte[]>("base.to_bytes", [value]);

    /// <summary>Serializes several objects together, for <see cref="FromBytes"/> to give as a list.</summary>
    public static byte[] ToBytes(IEnumerable<RuntimeObject> values) => Calls.Call<byte[]>("base.to_bytes", [values]);

    /// <summary>Rebuilds an object, or an <see cref="IReadOnlyList{T}"/> of them. The bytes hold no code.</summary>
    public static T FromBytes<T>(byte[] data) => Calls.Call<T>("base.from_bytes", [data]);
}
