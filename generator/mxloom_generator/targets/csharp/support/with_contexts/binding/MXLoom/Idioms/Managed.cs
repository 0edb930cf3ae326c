namespace MXLoom;

/// <summary>Something that the library sets up before a block of code, and ends after it.</summary>
/// <remarks>It takes the block, since <c>using</c> could not tell the library that the block threw.</remarks>
public class Managed
{
    private readonly RuntimeObject manager;

    internal Managed(RuntimeObject manager) => this.manager = manager;

    /// <summary>Runs the block.</summary>
    public void Use(Action block) => Run(_ => Values.Nothing(block));

    /// <summary>Runs the block, and returns its result.</summary>
    public TResult Use<TResult>(Func<TResult> block) => Run(_ => block());

    /// <summary>Runs the block until its task ends.</summary>
    public Task UseAsync(Func<Task> block) => RunAsync(_ => block());

    private protected TResult Run<TResult>(Func<object?, TResult> block)
    {
        if (typeof(TResult).IsAssignableTo(typeof(Task)))
        {
            throw new InvalidOperationException("The task would outlive the block; call UseAsync.");
        }

        TResult result = default!;
        RunAsync(given =>
        {
            result = block(given);
            return Task.CompletedTask;
        }).GetAwaiter().GetResult();
        return result;
    }

    private protected async Task RunAsync(Func<object?, Task> block)
    {
        object? given = Calls.Call<object?>("host:enter", [manager]);
        string? failure = null;
        try
        {
            await block(given).ConfigureAwait(false);
        }
        catch (Exception error)
        {
            failure = error.GetType().Name;
            throw;
        }
        finally
        {
            Calls.Call("host:leave", [manager, failure]);
        }
    }
}

/// <summary>A <see cref="Managed"/> that gives its block a value.</summary>
public sealed class Managed<T> : Managed
{
    internal Managed(RuntimeObject manager)
        : base(manager)
    {
    }

    /// <summary>Runs the block.</summary>
    public void Use(Action<T> block) => Run(given => Values.Nothing(() => block(Values.To<T>(given))));

    /// <summary>Runs the block, and returns its result.</summary>
    public TResult Use<TResult>(Func<T, TResult> block) => Run(given => block(Values.To<T>(given)));

    /// <summary>Runs the block until its task ends.</summary>
    public Task UseAsync(Func<T, Task> block) => RunAsync(given => block(Values.To<T>(given)));
}
