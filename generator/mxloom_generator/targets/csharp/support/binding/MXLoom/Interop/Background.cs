namespace MXLoom.Interop;

/// <summary>Runs long calls as tasks. They block for minutes, so each gets a thread outside the pool.</summary>
internal static class Background
{
    public static Task Run(Action work, CancellationToken token) => Run(() => Values.Nothing(work), token);

    public static Task<T> Run<T>(Func<T> work, CancellationToken token) => Task.Factory.StartNew(
        () => Watched(work, token),
        token,
        TaskCreationOptions.LongRunning | TaskCreationOptions.DenyChildAttach,
        TaskScheduler.Default);

    private static T Watched<T>(Func<T> work, CancellationToken token)
    {
        if (!token.CanBeCanceled)
        {
            return work();
        }

        Calls.Call("host:watch", [new Action(token.ThrowIfCancellationRequested)]);
        try
        {
            return work();
        }
        finally
        {
            Calls.Call("host:watch", [null]);
        }
    }
}
