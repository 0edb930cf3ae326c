namespace MXLoom;

/// <summary>A handle to a runtime object. The finalizer releases it; disposing does so at once.</summary>
public class RuntimeObject : IDisposable
{
    internal RuntimeObject(Blank blank) =>
        IsSubclass = this is IHostSubclass || GetType().Assembly != typeof(RuntimeObject).Assembly;

    /// <summary>Whether this wrapper has let go of its object.</summary>
    public bool IsDisposed { get; private set; }

    internal ObjectHandle Handle { get; set; } = null!;

    internal bool IsSubclass { get; }

    /// <summary>Lets go of the runtime's object, which lives on if another one holds it.</summary>
    public void Dispose()
    {
        Dispose(disposing: true);
        GC.SuppressFinalize(this);
    }

    /// <inheritdoc/>
    public override string ToString() =>
        IsDisposed ? $"<disposed {GetType().Name}>" : Calls.Call<string>("base.describe", [this]).TrimStart('\n');

    /// <summary>Gives the clone of a subclass's instance a runtime object of its own, without state.</summary>
    internal RuntimeObject AllocatedAs(string header)
    {
        Construct("host:allocate", [header, DescribeSubclass()]);
        return this;
    }

    internal virtual void OnWrapped()
    {
    }

    /// <summary>A subclass that owns other resources overrides this.</summary>
    protected virtual void Dispose(bool disposing)
    {
        IsDisposed = true;
        Handle.Dispose();
    }

    private protected object? DescribeSubclass() => IsSubclass
        ? new object[] { GetType().Name.Split('`')[0], Hook.OverriddenBy(GetType()).Keys, new Self(this), true }
        : null;

    private protected void Construct(string key, object?[] arguments)
    {
        NativeValue made = Calls.Read(key, arguments, value => value);
        Wrappers.Adopt(this, made.Payload, made.Size);
    }

    /// <summary>Is passed as a host value for an instance that has no handle yet.</summary>
    internal sealed record Self(RuntimeObject Instance);
}
