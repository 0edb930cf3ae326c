using System.Reflection;
using System.Text.Json;
using MXLoom;

/// <summary>
/// Runs every public static method of the classes whose names end in Tests. With --serve, `mxloom conform` asks for
/// them one at a time.
/// </summary>
internal static class Runner
{
    private static readonly MethodInfo[] Tests =
    [
        .. typeof(Runner).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)),
    ];

    public static int Main(string[] arguments)
    {
        Log.Information += _ => { };
        if (arguments is ["--serve"])
        {
            Serve();
            return 0;
        }

        int passed = Tests.Count(Passes);
        Console.WriteLine($"{passed} of {Tests.Length} passed");
        return passed == Tests.Length && passed > 0 ? 0 : 1;
    }

    private static void Serve()
    {
        using var answers = new StreamWriter(File.OpenWrite("/dev/fd/4")) { AutoFlush = true };
        string names = JsonSerializer.Serialize(Tests.Select(NameOf));
        answers.WriteLine($$"""{"type": "hello", "protocol": 1, "language": "csharp", "capabilities": [], "functions": {{names}}}""");
        foreach (string line in File.ReadLines("/dev/fd/3"))
        {
            MethodInfo test = Tests[JsonDocument.Parse(line).RootElement.GetProperty("test").GetInt32()];
            answers.WriteLine(JsonSerializer.Serialize(new { passed = Passes(test) }));
        }
    }

    private static string NameOf(MethodInfo test) => $"{test.DeclaringType}.{test.Name}";

    private static bool Passes(MethodInfo test)
    {
        try
        {
            (test.Invoke(null, BindingFlags.DoNotWrapExceptions, null, [], null) as Task)?.GetAwaiter().GetResult();
            return true;
        }
        catch (Exception error)
        {
            Console.WriteLine($"FAILED {NameOf(test)}: {error}");
            return false;
        }
    }
}

internal static class Check
{
    public static void That(bool condition, [System.Runtime.CompilerServices.CallerArgumentExpression(nameof(condition))] string text = "")
    {
        if (!condition)
        {
            throw new InvalidOperationException($"not true: {text}");
        }
    }

    public static void Holds(NDArray array, params double[] expected)
    {
        double[] actual = array.ToArray<double>();
        That(
            actual.Length == expected.Length && actual.Zip(expected, (a, b) => Math.Abs(a - b) < 1e-6).All(near => near),
            $"[{string.Join(", ", actual)}] is [{string.Join(", ", expected)}]");
    }

    public static T Throws<T>(Action action, string text = "")
        where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            That(error.Message.Contains(text), $"'{error.Message}' contains '{text}'");
            return error;
        }

        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }

    /// <summary>Collects until nothing more is freed, and returns the live handles.</summary>
    public static long Settle()
    {
        for (int round = 0; round < 4; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Library.LiveHandles();
        }

        return Library.LiveHandles();
    }

    public static void InFolder(Action<string> action)
    {
        DirectoryInfo folder = Directory.CreateTempSubdirectory();
        try
        {
            action(folder.FullName);
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }
}
