namespace MXLoom;

public partial class NDArray
{
    /// <summary>The selected elements; a view if they are one run of memory. Missing axes are whole.</summary>
    public NDArray this[params Subscript[] subscripts]
    {
        get => Calls.Call<NDArray>("NDArray.get_at", [this, subscripts]);
        set => Set(value, subscripts);
    }

    /// <summary>Copies row-major elements into a new array of their own dtype; a vector by default.</summary>
    public static unsafe NDArray FromSpan<T>(ReadOnlySpan<T> elements, Shape? shape = null, Context? ctx = null)
        where T : unmanaged
    {
        fixed (T* first = elements)
        {
            HostArray array = Borrow(first, elements.Length, shape ?? elements.Length);
            return Calls.Call<NDArray>("nd.array", [array, ctx, DTypeOf<T>()]);
        }
    }

    /// <summary>Overwrites the selected elements. The value is broadcast.</summary>
    public void Set(Assignable value, params Subscript[] subscripts) =>
        Calls.Call("NDArray.set_at", [this, subscripts, value]);

    /// <summary>Copies the elements into a vector in row-major order, converting them if need be.</summary>
    public T[] ToArray<T>()
        where T : unmanaged
    {
        using NDArray? converted = DType == DTypeOf<T>() ? null : AsType(DTypeOf<T>());
        return Calls.Read("NDArray.to_array", [converted ?? this], value => (T[])Decoder.Elements(value, flat: true));
    }

    /// <summary>Copies the elements to the start of a span in row-major order, converting them if need be.</summary>
    public unsafe void CopyTo<T>(Span<T> destination)
        where T : unmanaged
    {
        using NDArray? converted = DType == DTypeOf<T>() ? null : AsType(DTypeOf<T>());
        fixed (T* first = destination)
        {
            var (address, room) = ((nint)first, destination.Length);
            Calls.Read("NDArray.to_array", [converted ?? this], value =>
            {
                NativeValue data = ((NativeValue*)value.Payload)[1];
                long count = data.Size / sizeof(T);
                return count <= room
                    ? new ReadOnlySpan<T>((void*)data.Payload, (int)count).TryCopyTo(new Span<T>((void*)address, room))
                    : throw new InvalidValueException($"{count} elements do not fit in a span of {room}");
            });
        }
    }

    /// <summary>Overwrites all elements with those of a span in row-major order, converting them if need be.</summary>
    public unsafe void CopyFrom<T>(ReadOnlySpan<T> elements)
        where T : unmanaged
    {
        fixed (T* first = elements)
        {
            Calls.Call("NDArray.assign", [this, Borrow(first, elements.Length, Shape)]);
        }
    }

    /// <summary>Describes memory that the caller has pinned.</summary>
    internal static unsafe HostArray Borrow<T>(T* first, int count, Shape shape)
        where T : unmanaged
    {
        var array = new HostArray((int)DTypeOf<T>(), [.. shape], null, (nint)first);
        return shape.Any(length => length < 0) || shape.Aggregate(1.0, (size, length) => size * length) != count
            ? throw new InvalidValueException($"{count} elements do not have shape {shape}")
            : array;
    }

    internal override void OnWrapped() => DisposeScope.Track(this);

    // The enum's members are in the order of the ABI's element types.
    private static DType DTypeOf<T>() => HostArray.CodeOf(typeof(T)) is >= 0 and int code
        ? (DType)code
        : throw new InvalidTypeException($"no dtype holds a {typeof(T).Name}");
}

public readonly partial record struct Subscript
{
    /// <summary>A position, such as <c>^1</c>.</summary>
    public static implicit operator Subscript(Index index) => Position(index);

    /// <summary>A position.</summary>
    public static implicit operator Subscript(int index) => (long)index;

    /// <summary>A run of positions, such as <c>1..^1</c>.</summary>
    public static implicit operator Subscript(Range range) => new AxisRange(Position(range.Start), Position(range.End));

    private static long Position(Index index) => index.Equals(^0) ? long.MaxValue : index.IsFromEnd ? -index.Value : index.Value;
}
