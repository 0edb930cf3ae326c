using System.Runtime.InteropServices;

namespace MXLoom.Interop;

/// <summary>Reads tagged values into plain objects, which <see cref="Values"/> then gives their types.</summary>
internal static unsafe class Decoder
{
    public static object?[] Items(NativeValue* items, long count)
    {
        var values = new object?[count];
        for (long i = 0; i < count; i++)
        {
            values[i] = Decode(items[i]);
        }

        return values;
    }

    public static object? Decode(NativeValue value)
    {
        var items = (NativeValue*)value.Payload;
        switch (value.Tag)
        {
            case Tag.Bool: return value.Payload != 0;
            case Tag.Int: return value.Payload;
            case Tag.Float: return BitConverter.Int64BitsToDouble(value.Payload);
            case Tag.String: return System.Text.Encoding.UTF8.GetString((byte*)value.Payload, checked((int)value.Size));
            case Tag.Bytes: return new ReadOnlySpan<byte>((byte*)value.Payload, checked((int)value.Size)).ToArray();
            case Tag.List: return Items(items, value.Size);
            case Tag.Map: return Items(items, 2 * value.Size).Chunk(2).ToDictionary(pair => pair[0]!, pair => pair[1]);
            case Tag.Object: return Wrappers.Wrap(value.Payload, value.Detail, value.Size);
            case Tag.Array: return Elements(value, flat: false);
            case Tag.HostValue: return Host.Find(value);
            case Tag.HostObject:
                Native.Instance.Release(items[0].Payload);
                return Host.Find(items[1]);
            default: return null;
        }
    }

    public static Array Elements(NativeValue value, bool flat)
    {
        var parts = (NativeValue*)value.Payload;
        var (type, size) = HostArray.ElementTypes[value.Detail];
        long[] lengths = flat ? [parts[1].Size / size] : [.. ((object?[])Decode(parts[0])!).Cast<long>()];
        // .NET has no array of rank 0, so a scalar becomes a vector of one element.
        var array = Array.CreateInstance(type, lengths.Length > 0 ? lengths : [1L]);
        fixed (byte* target = &MemoryMarshal.GetArrayDataReference(array))
        {
            Buffer.MemoryCopy((void*)parts[1].Payload, target, parts[1].Size, parts[1].Size);
        }

        return array;
    }
}
