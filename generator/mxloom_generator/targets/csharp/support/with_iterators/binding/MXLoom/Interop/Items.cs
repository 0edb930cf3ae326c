using System.Collections;

namespace MXLoom.Interop;

/// <summary>Items that the library makes one at a time. Leaving the loop lets go of their source.</summary>
internal sealed class Items<T>(RuntimeObject source) : IEnumerable<T>
{
    private int loops;

    public IEnumerator<T> GetEnumerator() => Interlocked.Exchange(ref loops, 1) == 0
        ? Read()
        : throw new InvalidOperationException("These items can be read only once; call ToList to keep them.");

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    private IEnumerator<T> Read()
    {
        using (source)
        {
            while (Calls.Call<object?[]>("host:next_item", [source]) is [var item])
            {
                yield return Values.To<T>(item);
            }
        }
    }
}
