using System.Diagnostics;
using System.Runtime.CompilerServices;
using MXLoom;

internal static class OwnershipTests
{
    public static void OneRuntimeObjectIsOneObject()
    {
        NDArray x = ND.Ones(2);
        x.AttachGrad();
        Check.That(ReferenceEquals(x.Grad, x.Grad));
        Check.That(new Context(DeviceType.Cpu, 1) == MX.Cpu(1));
    }

    public static void DroppedArraysGiveTheirHandlesBack()
    {
        long level = Check.Settle();
        Apart(() =>
        {
            Executor executor = (Sym.Var("x") + 1).Bind(MX.Cpu(), [ND.Ones(1)]);
            for (int i = 0; i < 20_000; i++)
            {
                ND.Zeros(1);
                if (i % 10_000 == 0)
                {
                    GC.Collect();
                    Check.Holds(executor.Forward()[0], 2);
                }
            }
        });
        Check.That(Check.Settle() <= level);
    }

    public static void MemoryLevelsOffWithoutManualCollection()
    {
        for (int i = 0; i < 1_000; i++)
        {
            ND.Ones(1 << 20);
        }

        long peak = Process.GetCurrentProcess().PeakWorkingSet64;
        Check.That(peak < 2L << 30, $"a peak of {peak >> 20} MB, of 4 GB made, is below 2 GB");
    }

    public static void AnArrayThatACallbackWasGivenStaysValid()
    {
        NDArray? kept = null;
        Apart(() =>
        {
            KVStore store = KVStore.Create();
            store.Init(0, ND.Zeros(2));
            store.SetUpdater((key, pushed, stored) => kept = pushed);
            store.Push(0, [ND.Ones(2), ND.Ones(2)]);
        });
        Check.Settle();
        Check.Holds(kept!, 2, 2);
    }

    public static void AnUpdaterLivesAsLongAsItsStore()
    {
        KVStore store = KVStore.Create();
        WeakReference updater = Weakly(() =>
        {
            object captured = new();
            store.SetUpdater((key, pushed, stored) => GC.KeepAlive(captured));
            return captured;
        });
        Check.Settle();
        Check.That(updater.IsAlive);
        store.Dispose();
        Check.Settle();
        Check.That(!updater.IsAlive);
        Check.Throws<ObjectDisposedException>(() => store.Init(0, ND.Ones(1)));
    }

    public static void ASubclassInstanceLivesExactlyAsLongAsAHolder()
    {
        var net = new Sequential();
        WeakReference loose = Weakly(() => new Counting());
        WeakReference held = Weakly(() =>
        {
            var block = new Counting();
            net.Add(block);
            return block;
        });
        Check.Settle();
        Check.That(!loose.IsAlive);
        Apart(() =>
        {
            Check.Holds(net.Call(ND.Ones(1)), 2);
            Check.That(net[0] is Counting { Calls: 1 });
        });
        net.Dispose();
        Check.Settle();
        Check.That(!held.IsAlive);
    }

    public static void AnUpdaterThatCapturesItsStoreIsCollected()
    {
        long level = Check.Settle();
        WeakReference dropped = Weakly(() =>
        {
            KVStore store = KVStore.Create();
            store.SetUpdater((key, pushed, stored) => GC.KeepAlive(store));
            return store;
        });
        Check.That(Check.Settle() <= level && !dropped.IsAlive);
    }

    public static void ACycleLivesExactlyAsLongAsAHolder()
    {
        var outer = new Sequential();
        WeakReference cycle = Weakly(() =>
        {
            var inner = new Sequential();
            inner.Add(new Counting { Parent = inner });
            outer.Add(inner);
            return inner;
        });
        Check.Settle();
        Apart(() => Check.Holds(outer.Call(ND.Ones(1)), 2));
        outer.Dispose();
        Check.Settle();
        Check.That(!cycle.IsAlive);
    }

    public static void CyclesLevelOffWithoutManualCollection()
    {
        for (int i = 0; i < 400; i++)
        {
            KVStore store = KVStore.Create();
            NDArray held = ND.Ones(1 << 21);
            store.SetUpdater((key, pushed, stored) => store.Push(0, held));
        }

        long peak = Process.GetCurrentProcess().PeakWorkingSet64;
        Check.That(peak < 2L << 30, $"a peak of {peak >> 20} MB, of 3.2 GB made, is below 2 GB");
    }

    public static void EachThreadGetsItsOwnPrediction()
    {
        Symbol net = Sym.FullyConnected(Sym.Var("data"), numHidden: 1, noBias: true);
        var model = new Module(Sym.LinearRegressionOutput(net, name: "softmax"));
        model.Bind([new DataDesc("data", (1, 2))], [new DataDesc("softmax_label", (1, 1))]);
        model.InitParams(new One());
        Parallel.For(0, 400, new ParallelOptions { MaxDegreeOfParallelism = 4 }, number =>
            Check.Holds(model.Predict(ND.Full((1, 2), number)).AsNDArray(), 2 * number));
    }

    public static void ADisposeScopeSparesWhatIsKeptOrOlder()
    {
        NDArray older = ND.Ones(1), dropped, kept;
        using (var scope = new DisposeScope())
        {
            dropped = older + 1;
            kept = scope.Keep(dropped * 2);
        }

        Check.That(dropped.IsDisposed && !older.IsDisposed);
        Check.Holds(kept, 4);
    }

    public static async Task RecordingFollowsTheTask()
    {
        var entered = new TaskCompletionSource();
        Task<bool> other = Task.Run(async () =>
        {
            await entered.Task;
            return Autograd.IsRecording();
        });
        using (Autograd.Record())
        {
            entered.SetResult();
            Check.That(!await other);
            await Task.Delay(1).ConfigureAwait(false);
            Check.That(Autograd.IsRecording());
        }

        Check.That(!Autograd.IsRecording());
    }

    // Without inlining, no local of the test's own frame can keep the objects alive.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Apart(Action action) => action();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference Weakly(Func<object> make) => new(make());

    private sealed class Counting : Block
    {
        public int Calls { get; private set; }

        public Block? Parent { get; init; }

        public override NDArray Forward(NDArray x)
        {
            Calls++;
            return x * 2;
        }
    }
}
