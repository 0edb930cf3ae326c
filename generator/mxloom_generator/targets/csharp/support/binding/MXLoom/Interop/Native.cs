using System.Runtime.InteropServices;

namespace MXLoom.Interop;

internal enum Tag
{
    Default, None, Bool, Int, Float, String, Bytes, List, Map, Object, Array, HostValue, HostObject,
}

[StructLayout(LayoutKind.Sequential)]
internal readonly record struct NativeValue(Tag Tag, int Detail = 0, long Size = 0, long Payload = 0);

[StructLayout(LayoutKind.Sequential)]
internal readonly record struct NativeCaller(long Scope, nint File, long Line);

[StructLayout(LayoutKind.Sequential)]
internal readonly record struct NativeResult(NativeValue Value, long Storage);

/// <summary>The functions of the C ABI. The library is loaded on first use.</summary>
internal sealed unsafe class Native
{
    public const int Ok = 1;
    public const int Error = 2;
    public const int Offers = 3;

    private const string FileName = "libmxloom.so";
    private const string Variable = "MXLOOM_LIBRARY";

    private static readonly Lazy<Native> Loaded = new(() => new Native());

    private Native()
    {
        nint library = Load();
        nint Export(string name) => NativeLibrary.TryGetExport(library, "mxl_" + name, out nint address)
            ? address
            : throw Catalog.CreateException("library", $"what was loaded as {FileName} lacks mxl_{name}");

        Call = (delegate* unmanaged<NativeCaller*, byte*, NativeValue*, long, NativeResult*, int>)Export("call");
        Release = (delegate* unmanaged<long, void>)Export("release");
        Reply = (delegate* unmanaged<long, int, NativeValue*, void>)Export("reply");
        var open = (delegate* unmanaged<byte*, NativeResult*, int>)Export("open");
        var register = (delegate* unmanaged<void*, void*, int>)Export("register_host");

        using var encoder = new Encoder();
        NativeResult result;
        if (open(encoder.Text(Catalog.Checksum), &result) != Ok)
        {
            var message = (string)((object?[])Decoder.Decode(result.Value)!)[1]!;
            Release(result.Storage);
            throw Catalog.CreateException("library", message);
        }

        HostId = register(
            (delegate* unmanaged<long, NativeValue*, NativeValue*, long, long, void>)&Host.Invoke,
            (delegate* unmanaged<long, void>)&Host.Forget);
        Offer("base.set_log_handler", new LogHandler(Log.Write));

        // A .NET program changes only its own copy of the environment variables, not C's.
        Offer("host:getenv", new Func<string, string?>(Environment.GetEnvironmentVariable));
        Offer("host:collect", new Func<object?[], bool>(Cycles.Collect));
    }

    public static Native Instance => Loaded.Value;

    public int HostId { get; }

    public delegate* unmanaged<NativeCaller*, byte*, NativeValue*, long, NativeResult*, int> Call { get; }

    public delegate* unmanaged<long, void> Release { get; }

    public delegate* unmanaged<long, int, NativeValue*, void> Reply { get; }

    // The NuGet package sets this to the library's path at build time.
    private static string[] Configured() =>
        AppContext.GetData("MXLoom.Library") is string { Length: > 0 } path ? [path] : [];

    private static IEnumerable<string> InPythonsOnPath() =>
        from folder in (Environment.GetEnvironmentVariable("PATH") ?? "").Split(':')
        where Path.IsPathRooted(folder)
        from file in InPython(Path.Combine(folder, ".."))
        select file;

    // A self-contained package puts a Python beside the application.
    private static IEnumerable<string> InOwnPython() => InPython(Path.Combine(AppContext.BaseDirectory, "mxloom-runtime"));

    private static IEnumerable<string> InPython(string prefix) =>
        from python in Folders(Path.Combine(prefix, "lib"), "python3*")
        from packages in Folders(python, "*-packages")
        let file = Path.Combine(packages, "mxloom_native", FileName)
        where File.Exists(file)
        select file;

    private static string[] Folders(string parent, string pattern) =>
        Directory.Exists(parent) ? Directory.GetDirectories(parent, pattern, new EnumerationOptions()) : [];

    private static nint Load()
    {
        string[] paths = Environment.GetEnvironmentVariable(Variable) is { Length: > 0 } chosen
            ? [chosen]
            : [.. Configured(), .. InOwnPython(), Path.Combine(AppContext.BaseDirectory, FileName), .. InPythonsOnPath(), FileName];
        foreach (string path in paths)
        {
            if (NativeLibrary.TryLoad(path, out nint library))
            {
                return library;
            }
        }

        throw Catalog.CreateException(
            "library", $"cannot load {FileName}; set {Variable} to its path. Tried: {string.Join(", ", paths)}");
    }

    private void Offer(string key, Delegate function)
    {
        using var encoder = new Encoder();
        NativeValue lent = Host.Lend(HostId, function);
        NativeResult result;
        _ = Call(null, encoder.Text(key), &lent, 1, &result);
    }
}
