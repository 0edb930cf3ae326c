namespace MXLoom.Interop;

/// <summary>Collects reference cycles between C# delegates or objects and runtime objects.</summary>
internal static class Cycles
{
    private static int collectionsSeen;

    /// <summary>Whether a full collection has run since the last time, and may have left a cycle.</summary>
    public static bool AreDue()
    {
        int collections = GC.CollectionCount(GC.MaxGeneration);
        return collections != collectionsSeen
            && Interlocked.Exchange(ref collectionsSeen, collections) != collections
            && Host.HasLentMore;
    }

    /// <summary>Each row is a context, and then the handles that lead to it, each with its count.</summary>
    public static bool Collect(object?[] rows)
    {
        List<Moved> moved = MoveToOwners(rows);
        if (moved.Count == 0)
        {
            return false;
        }

        GC.Collect();
        collectionsSeen = GC.CollectionCount(GC.MaxGeneration);
        List<Moved> survivors = [];
        foreach (Moved each in moved)
        {
            if (each.Value.Target is { } value)
            {
                Host.Restore(each.Context, value);
                survivors.Add(each);
            }
        }

        foreach (WeakReference owner in survivors.SelectMany(each => each.Owners))
        {
            (owner.Target as ObjectHandle)?.Owned?.Clear();
        }

        return survivors.Count < moved.Count;
    }

    // If it were inlined, its locals could keep the values alive.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static List<Moved> MoveToOwners(object?[] rows)
    {
        List<Moved> moved = [];
        foreach (long[] row in rows.Select(row => ((object?[])row!).Cast<long>().ToArray()))
        {
            // A reference without a wrapper may belong to a result that is still being decoded.
            var owners = row[1..].Chunk(2).Select(pair => pair[1] == 1 ? Wrappers.CountOf(pair[0]) : null).ToList();
            if (!owners.Contains(null) && Host.Take(row[0]) is { } value)
            {
                owners.ForEach(owner => (owner!.Owned ??= []).Add(value));
                moved.Add(new(row[0], new(value), owners.ConvertAll(owner => new WeakReference(owner))));
            }
        }

        return moved;
    }

    private sealed record Moved(long Context, WeakReference Value, List<WeakReference> Owners);
}
