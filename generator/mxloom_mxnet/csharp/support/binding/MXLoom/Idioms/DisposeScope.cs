using System.Collections.Concurrent;

namespace MXLoom;

/// <summary>Disposes of the arrays that the library first returns while it is open, unless they are kept.</summary>
public sealed class DisposeScope : IDisposable
{
    private static readonly AsyncLocal<DisposeScope?> Current = new();

    private readonly DisposeScope? outer = Current.Value;
    private readonly ConcurrentDictionary<NDArray, bool> arrays = new();
    private volatile bool ended;

    /// <summary>Opens a scope for the current task and those that it starts.</summary>
    public DisposeScope() => Current.Value = this;

    /// <summary>Hands an array to the enclosing scope, or to the collector.</summary>
    public NDArray Keep(NDArray array)
    {
        if (arrays.TryRemove(array, out _))
        {
            outer?.Add(array);
        }

        return array;
    }

    /// <inheritdoc/>
    public void Dispose()
    {
        if (!ended)
        {
            (Current.Value, ended) = (outer, true);
            foreach (NDArray array in arrays.Keys)
            {
                array.Dispose();
            }

            arrays.Clear();
        }
    }

    internal static void Track(NDArray array) => Current.Value?.Add(array);

    private void Add(NDArray array)
    {
        if (!ended)
        {
            arrays[array] = true;
        }
    }
}
