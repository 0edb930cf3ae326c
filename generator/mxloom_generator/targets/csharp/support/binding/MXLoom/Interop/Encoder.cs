using System.Collections;
using System.Runtime.InteropServices;

namespace MXLoom.Interop;

/// <summary>Writes tagged values, and keeps the memory that they point to alive until it is disposed of.</summary>
internal sealed unsafe class Encoder : IDisposable
{
    private const int MaxDepth = 60;

    private readonly List<nint> blocks = [];
    private readonly List<GCHandle> pins = [];
    private readonly List<SafeHandle> handles = [];
    private readonly List<long> unsent = [];

    /// <summary>Call it just before the runtime sees the values, since it then owns the host values.</summary>
    public void MarkSent() => unsent.Clear();

    public NativeValue* Items(IReadOnlyList<object?> values, int depth = 0)
    {
        if (depth > MaxDepth)
        {
            throw Catalog.CreateException("value", "an argument is nested too deeply, or contains itself");
        }

        var items = (NativeValue*)Allocate(values.Count * (long)sizeof(NativeValue));
        for (int i = 0; i < values.Count; i++)
        {
            items[i] = Encode(values[i], depth + 1);
        }

        return items;
    }

    public byte* Text(string text)
    {
        int length = System.Text.Encoding.UTF8.GetByteCount(text);
        byte* bytes = Allocate(length + 1L);
        bytes[System.Text.Encoding.UTF8.GetBytes(text, new Span<byte>(bytes, length))] = 0;
        return bytes;
    }

    public long Hold(RuntimeObject target)
    {
        SafeHandle handle = target.Handle;
        ObjectDisposedException.ThrowIf(target.IsDisposed, target);
        bool added = false;
        handle.DangerousAddRef(ref added);
        handles.Add(handle);
        return handle.DangerousGetHandle();
    }

    public void Dispose()
    {
        blocks.ForEach(block => NativeMemory.Free((void*)block));
        pins.ForEach(pin => pin.Free());
        handles.ForEach(handle => handle.DangerousRelease());
        unsent.ForEach(Host.Drop);
    }

    private NativeValue Encode(object? value, int depth) => value switch
    {
        null => new(Tag.None),
        RuntimeObject target => Object(target),
        bool flag => new(Tag.Bool, Payload: flag ? 1 : 0),
        long or int or short or sbyte or uint or ushort or byte => new(Tag.Int, Payload: ((IConvertible)value).ToInt64(null)),
        double or float or decimal => Real(((IConvertible)value).ToDouble(null)),
        Half half => Real((double)half),
        string text => new(Tag.String, 0, System.Text.Encoding.UTF8.GetByteCount(text), (long)Text(text)),
        Enum member => Encode(Values.NameOf(member), depth),
        RuntimeObject.Self self => Lend(self.Instance),
        TypedOptions options => Object(options.Build()),
        IWrapper wrapper => Encode(wrapper.Content ?? Values.Omitted, depth),
        IRecord record => new(Tag.List, 1, record.Fields.Length, (long)Items(record.Fields, depth)),
        HostArray array => Elements(array),
        // To .NET an sbyte[] is a byte[] too.
        byte[] bytes when value.GetType() == typeof(byte[]) => new(Tag.Bytes, 0, bytes.Length, Pin(bytes)),
        Array { Rank: > 1 } block => Encode(HostArray.Around(block), depth),
        IEnumerable sequence => Collection(sequence, depth),
        _ when value == Values.Omitted => new(Tag.Default),
        _ when value == Values.None => new(Tag.None),
        _ => Catalog.Simplified(value) is { } plain ? Encode(plain, depth) : Lend(value),
    };

    private static NativeValue Real(double number) => new(Tag.Float, Payload: BitConverter.DoubleToInt64Bits(number));

    private NativeValue Collection(IEnumerable sequence, int depth)
    {
        List<object?> items = [.. sequence.Cast<object?>()];
        if (!Values.IsMap(sequence.GetType()))
        {
            return new(Tag.List, 0, items.Count, (long)Items(items, depth));
        }

        return new(Tag.Map, 0, items.Count, (long)Items([.. items.SelectMany(Values.KeyAndValue)], depth));
    }

    private NativeValue Object(RuntimeObject target)
    {
        var plain = new NativeValue(Tag.Object, Payload: Hold(target));
        return target.IsSubclass ? new(Tag.HostObject, 0, 2, Pair(plain, Lend(target))) : plain;
    }

    private NativeValue Elements(HostArray array)
    {
        var data = new NativeValue(Tag.Bytes, 0, array.Bytes, array.Source is null ? array.Address : Pin(array.Source));
        return new(Tag.Array, array.ElementType, 2, Pair(Collection(array.Lengths, 0), data));
    }

    private long Pair(NativeValue first, NativeValue second)
    {
        var items = (NativeValue*)Allocate(2 * sizeof(NativeValue));
        (items[0], items[1]) = (first, second);
        return (long)items;
    }

    private NativeValue Lend(object value)
    {
        NativeValue lent = Host.Lend(Native.Instance.HostId, value);
        unsent.Add(lent.Payload);
        return lent;
    }

    private long Pin(Array array)
    {
        pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
        return (long)Unsafe.AsPointer(ref MemoryMarshal.GetArrayDataReference(array));
    }

    private byte* Allocate(long size)
    {
        blocks.Add((nint)NativeMemory.Alloc((nuint)size));
        return (byte*)blocks[^1];
    }
}
