// host.cs SCENARIO COUNT: what test_hosts.py asks of each language, which says what it means.
using System.Globalization;
using System.Runtime.CompilerServices;
using MXLoom;

const int Workers = 8;

CultureInfo.DefaultThreadCurrentCulture = CultureInfo.InvariantCulture;
Log.Information += _ => { };
Log.Warning += _ => { };
Action<int> scenario = args[0] switch
{
    "steps" => Steps,
    "threads" => Threads,
    "interrupt" => Interrupt,
    "leave" => Leave,
    "leave_from_callback" => LeaveFromCallback,
    "recurse" => Recurse,
    _ => throw new ArgumentException(args[0]),
};
scenario(int.Parse(args[1]));

static void Require(bool holds)
{
    if (!holds)
    {
        throw new InvalidOperationException("the recording is another task's");
    }
}

static Func<NDArray> Learner(double start)
{
    var weight = new Parameter("weight", shape: (32, 32), init: new Constant(start));
    weight.Initialize();
    var trainer = new Trainer([weight], new Adam(lrScheduler: new Steady()));
    return () =>
    {
        NDArray loss;
        using (Autograd.Record())
        {
            loss = ND.Dot(weight.Data(), weight.Data()).Tanh();
            Require(Autograd.IsRecording());
        }

        Require(!Autograd.IsRecording());
        loss.Backward();
        trainer.Step(1);
        return weight.Data();
    };
}

static KVStore NewStore(UpdateFunction updater)
{
    KVStore store = KVStore.Create();
    store.Init(0, ND.Zeros(1));
    store.SetUpdater(updater);
    return store;
}

static void Push(KVStore store) => store.Push(0, ND.Ones(1));

static void UseCallbacks()
{
    NDArray held = ND.Ones(1000);
    Push(NewStore((_, _, _) => GC.KeepAlive(held)));
    Learner(1)();
}

static long SettledHandles()
{
    for (int round = 0; round < 4; round++)
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Library.LiveHandles();
    }

    return Library.LiveHandles();
}

[MethodImpl(MethodImplOptions.NoInlining)]
static void Train(int count)
{
    Func<NDArray> step = Learner(0.01);
    for (int number = 1; number <= count; number++)
    {
        step();
        if (number % 20 == 0)
        {
            UseCallbacks();
        }

        if (number % (count / 10) == 0)
        {
            Console.WriteLine($"pages {File.ReadAllText("/proc/self/statm").Split()[1]}");
        }
    }
}

static void Steps(int count)
{
    Console.WriteLine($"handles {SettledHandles()}");
    Train(count);
    Console.WriteLine($"handles {SettledHandles()}");
}

static double Work(int number, int count)
{
    Func<NDArray> step = Learner(number / 100.0);
    Symbol x = Sym.Var("x"), graph = Sym.Dot(x, x);
    return Enumerable.Range(0, count).Sum(_ => graph.Bind(MX.Cpu(), [step()]).Forward()[0].Sum().ToScalar());
}

static T[] Together<T>(Func<int, T> work) => Task.WhenAll(
    Enumerable.Range(1, Workers).Select(n => Task.Factory.StartNew(() => work(n), TaskCreationOptions.LongRunning))).Result;

static void AddSlowly(Key key, NDArray pushed, NDArray stored)
{
    NDArray total = stored + pushed;
    Thread.Yield();
    stored.Assign(total);
}

static void Threads(int count)
{
    Console.WriteLine($"together {string.Join(' ', Together(n => Work(n, count)))}");
    Console.WriteLine($"alone {string.Join(' ', Enumerable.Range(1, Workers).Select(n => Work(n, count)))}");
    KVStore[] stores = [NewStore(AddSlowly), NewStore(AddSlowly)];
    stores[1].SetOptimizer(new SGD(learningRate: 1, rescaleGrad: -1));
    foreach (KVStore store in stores)
    {
        Together(n =>
        {
            Array.ForEach(Enumerable.Repeat(store, count).ToArray(), Push);
            return n;
        });
        NDArray total = ND.Zeros(1);
        store.Pull(0, total);
        Console.WriteLine($"pushed {total.ToScalar()}");
    }
}

static void Interrupt(int count)
{
    var model = new Module(Sym.SoftmaxOutput(Sym.FullyConnected(Sym.Var("data"), numHidden: 2), name: "softmax"));
    static NDArrayIter Samples(long n) => new(ND.Ones((n, 1)), ND.Ones(n));
    NDArrayIter few = Samples(9), many = Samples(4_000_000);
    model.Fit(few, numEpoch: 1);
    var stop = new CancellationTokenSource();
    if (count > 1)
    {
        Console.CancelKeyPress += (_, press) =>
        {
            press.Cancel = true;
            stop.Cancel();
        };
    }

    for (int number = 0; number < count; number++, stop = new())
    {
        try
        {
            Console.WriteLine("ready");
            if (number % 2 == 0)
            {
                model.FitAsync(many, numEpoch: 1, cancellationToken: stop.Token).GetAwaiter().GetResult();
            }
            else
            {
                model.ScoreAsync(many, ["acc"], cancellationToken: stop.Token).GetAwaiter().GetResult();
            }
        }
        catch (OperationCanceledException)
        {
            Console.WriteLine("interrupted");
        }
    }

    Console.WriteLine($"accuracy {model.Score(few, ["acc"])[0].Value}");
}

static void Compute(Key key, NDArray pushed, NDArray stored)
{
    foreach (DType dtype in new[] { DType.Float32, DType.Float64 })
    {
        NDArray x = ND.Ones((300, 300), dtype: dtype);
        ND.Dot(x, x);
    }
}

static void Leave(int busy)
{
    var started = new SemaphoreSlim(0);
    void KeepBusy()
    {
        for (KVStore store = NewStore(Compute); ; started.Release())
        {
            Push(store);
        }
    }

    for (int i = 0; i < busy; i++)
    {
        new Thread(KeepBusy) { IsBackground = true }.Start();
    }

    for (int i = 0; i < 3 * busy; i++)
    {
        started.Wait();
    }

    Learner(1)();
}

static void LeaveFromCallback(int status)
{
    Leave(0);
    Push(NewStore((_, _, _) => Push(NewStore((_, _, _) => Environment.Exit(status)))));
}

static void Recurse(int unused)
{
    KVStore store = null!;
    store = NewStore((_, _, _) => Push(store));
    try
    {
        Push(store);
    }
    catch (MXNetException error)
    {
        Console.WriteLine($"refused {error.Message.Split('\n')[0]}");
    }

    Console.WriteLine($"sum {ND.Ones(3).Sum().ToScalar()}");
}

internal sealed class Steady : LRScheduler
{
    private readonly NDArray held = ND.Full(1, 0.01);

    public override double Rate(long numUpdate) => held.ToScalar();
}
