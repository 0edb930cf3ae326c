using System.Reflection;
using MXLoom;

/// <summary>Runs every public static method of the classes whose names end in Tests.</summary>
internal static class Runner
{
    public static int Main()
    {
        Log.Information += _ => { };
        int passed = 0, failed = 0;
        foreach (MethodInfo test in typeof(Runner).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)))
        {
            try
            {
                (test.Invoke(null, BindingFlags.DoNotWrapExceptions, null, [], null) as Task)?.GetAwaiter().GetResult();
                passed++;
            }
            catch (Exception error)
            {
                Console.WriteLine($"FAILED {test.DeclaringType}.{test.Name}: {error}");
                failed++;
            }
        }

        Console.WriteLine($"{passed} passed, {failed} failed");
        return failed == 0 && passed > 0 ? 0 : 1;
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
