namespace MXLoom;

/// <summary>Sets task-local state until it is disposed of. The state flows across <c>await</c>.</summary>
public sealed class Scope : IDisposable
{
    internal static readonly AsyncLocal<RuntimeObject?> Current = new();

    private readonly RuntimeObject? outer = Current.Value;
    private bool ended;

    internal Scope(string key, object?[] arguments) => Current.Value = Calls.Call<RuntimeObject>(key, arguments);

    /// <summary>Restores the state from before.</summary>
    public void Dispose()
    {
        if (!ended)
        {
            (Current.Value, ended) = (outer, true);
        }
    }
}
