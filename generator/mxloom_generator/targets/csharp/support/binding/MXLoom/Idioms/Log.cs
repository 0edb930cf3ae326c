namespace MXLoom;

/// <summary>The library's warnings and progress lines. With no listener they go to standard error.</summary>
public static class Log
{
    /// <summary>Raised for a likely mistake that does not stop the call.</summary>
    public static event Action<string>? Warning;

    /// <summary>Raised for each line of progress.</summary>
    public static event Action<string>? Information;

    internal static void Write(LogLevel level, string message)
    {
        bool warns = level == LogLevel.Warning;
        if ((warns ? Warning : Information) is { } listeners)
        {
            listeners(message);
        }
        else
        {
            Console.Error.WriteLine(warns ? $"warning: {message}" : message);
        }
    }
}
