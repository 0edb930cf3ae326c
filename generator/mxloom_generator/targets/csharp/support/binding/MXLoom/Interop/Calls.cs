using System.Runtime.ExceptionServices;

namespace MXLoom.Interop;

/// <summary>Calls into the runtime.</summary>
internal static unsafe class Calls
{
    public static void Call(string key, object?[] arguments) => Read(key, arguments, Decoder.Decode);

    public static T Call<T>(string key, object?[] arguments, Origin origin = default) =>
        Values.To<T>(Read(key, arguments, Decoder.Decode, origin));

    /// <summary>Gives the result to <paramref name="reader"/> while its memory is still there.</summary>
    public static T Read<T>(string key, object?[] arguments, Func<NativeValue, T> reader, Origin origin = default)
    {
        Native native = Native.Instance;
        if (Cycles.AreDue())
        {
            Call("host:collected", []);
        }

        using var encoder = new Encoder();
        var caller = new NativeCaller(
            Scope.Current.Value is { } scope ? encoder.Hold(scope) : 0,
            origin.File is { Length: > 0 } ? (nint)encoder.Text(origin.File) : 0,
            origin.Line);
        NativeValue* values = encoder.Items(arguments);
        byte* function = encoder.Text(key);
        encoder.MarkSent();
        NativeResult result;
        int status = native.Call(&caller, function, values, arguments.Length, &result);
        try
        {
            if (status == Native.Ok)
            {
                return reader(result.Value);
            }

            var error = (object?[])Decoder.Decode(result.Value)!;
            (error[3] as ExceptionDispatchInfo)?.Throw();
            throw Catalog.CreateException((string)error[0]!, (string)error[1]!, error.ElementAtOrDefault(4) as object?[]);
        }
        finally
        {
            native.Release(result.Storage);
        }
    }
}
