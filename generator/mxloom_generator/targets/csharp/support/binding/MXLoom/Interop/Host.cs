using System.Collections.Concurrent;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace MXLoom.Interop;

/// <summary>The delegates, objects and exceptions that the runtime refers to, and its calls to them.</summary>
internal static unsafe class Host
{
    private static readonly ConcurrentDictionary<long, object> Lent = new();
    private static long latest;

    /// <summary>Whether anything was lent after the functions that last as long as the process.</summary>
    public static bool HasLentMore => Lent.Count > Native.Offers;

    public static NativeValue Lend(int hostId, object value)
    {
        long context = Interlocked.Increment(ref latest);
        Lent[context] = value;
        return new(Tag.HostValue, hostId, 0, context);
    }

    public static object? Find(NativeValue value) =>
        value.Detail == Native.Instance.HostId ? Lent.GetValueOrDefault(value.Payload) : null;

    public static object? Take(long context) => Lent.TryRemove(context, out object? value) ? value : null;

    public static void Restore(long context, object value) => Lent[context] = value;

    public static void Drop(long context) => Lent.TryRemove(context, out _);

    [UnmanagedCallersOnly]
    public static void Forget(long context) => Drop(context);

    [UnmanagedCallersOnly]
    public static void Invoke(long context, NativeValue* scope, NativeValue* args, long count, long ticket)
    {
        RuntimeObject? outer = Scope.Current.Value;
        try
        {
            Scope.Current.Value = (RuntimeObject?)Decoder.Decode(*scope);
            Reply(ticket, Native.Ok, Run(Lent[context], Decoder.Items(args, count)));
        }
        catch (Exception error)
        {
            // An exception that reached C would end the process.
            Reply(ticket, Native.Error, new object[] { error.GetType().Name, ExceptionDispatchInfo.Capture(error) });
        }
        finally
        {
            Scope.Current.Value = outer;
        }
    }

    private static object? Run(object target, object?[] args) => target switch
    {
        RuntimeObject instance => Hook.OverriddenBy(instance.GetType())[(string)args[0]!].Run(instance, args[2..]),
        Func<string, string?> getenv => getenv((string)args[0]!),
        Func<object?[], bool> collect => collect(args),
        Action check => Values.Nothing(check),
        Delegate function => Catalog.Invoke(function, args),
        _ => throw Catalog.CreateException("type", $"a {target.GetType().Name} cannot be called"),
    };

    private static void Reply(long ticket, int status, object? value)
    {
        using var encoder = new Encoder();
        NativeValue* encoded = encoder.Items([value]);
        encoder.MarkSent();
        Native.Instance.Reply(ticket, status, encoded);
    }
}
