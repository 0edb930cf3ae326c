using System.Runtime.InteropServices;

namespace MXLoom.Interop;

/// <summary>One reference to a runtime object. Its size is reported to the GC as memory pressure.</summary>
internal sealed class ObjectHandle : SafeHandle
{
    private const long NotableBytes = 4096;

    private long pressure;

    public ObjectHandle(long value, long bytes)
        : base(0, ownsHandle: true)
    {
        SetHandle((nint)value);
        ReportSize(bytes);
    }

    /// <summary>During a search for cycles, the host values that the object holds.</summary>
    public List<object>? Owned { get; set; }

    public override bool IsInvalid => handle == 0;

    public void ReportSize(long bytes)
    {
        if (pressure == 0 && bytes >= NotableBytes)
        {
            GC.AddMemoryPressure(pressure = bytes);
        }
    }

    protected override unsafe bool ReleaseHandle()
    {
        Wrappers.Remove(handle);
        Native.Instance.Release(handle);
        if (pressure > 0)
        {
            GC.RemoveMemoryPressure(pressure);
        }

        return true;
    }
}

/// <summary>A weak cache, so that each runtime object has exactly one C# wrapper.</summary>
internal static class Wrappers
{
    private static readonly Dictionary<long, WeakReference<RuntimeObject>> ByHandle = [];

    /// <summary>Takes over the count that came with a handle.</summary>
    public static unsafe RuntimeObject Wrap(long handle, int classId, long bytes)
    {
        lock (ByHandle)
        {
            if (Find(handle) is { } known)
            {
                Native.Instance.Release(handle);
                return known;
            }

            RuntimeObject wrapper = Catalog.CreateWrapper(classId);
            Adopt(wrapper, handle, bytes);
            wrapper.OnWrapped();
            return wrapper;
        }
    }

    public static void Adopt(RuntimeObject wrapper, long handle, long bytes)
    {
        wrapper.Handle = new ObjectHandle(handle, bytes);
        lock (ByHandle)
        {
            if (Find(handle) is null)
            {
                ByHandle[handle] = new(wrapper);
            }
        }
    }

    public static ObjectHandle? CountOf(long handle)
    {
        lock (ByHandle)
        {
            return Find(handle)?.Handle;
        }
    }

    /// <summary>A newer wrapper may have taken the place of the one whose handle is going.</summary>
    public static void Remove(long handle)
    {
        lock (ByHandle)
        {
            if (Find(handle) is null)
            {
                ByHandle.Remove(handle);
            }
        }
    }

    private static RuntimeObject? Find(long handle) =>
        ByHandle.TryGetValue(handle, out var weak) && weak.TryGetTarget(out var known) && !known.IsDisposed ? known : null;
}
