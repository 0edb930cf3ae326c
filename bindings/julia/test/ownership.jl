# Objects are made in functions, so that no slot of the test's own frame keeps them.

@noinline function drop_arrays(count)
    net = initialize!(NN.Dense(2), One())
    for step in 1:count
        x = ND.ones((2, 1))
        step % 1000 == 0 && (net(x) == fill(2, 2, 1) || error("wrong prediction"))
        step % 5_000 == 0 && GC.gc(false)
    end
end

@testset "20,000 dropped arrays leave no handle" begin
    level = settled_handles()
    drop_arrays(20_000)
    @test settled_handles() == level
end

resident_bytes() = parse(Int, split(read("/proc/self/statm", String))[2]) * 4096

@testset "750 arrays of 4 MB keep memory level" begin
    start = resident_bytes()
    peak = maximum(_ -> (ND.ones(1_000_000); resident_bytes()), 1:750)
    @test peak - start < 1024^3
end

@noinline function hold_an_updater!(holder, kept)
    captured = Ref(2)
    store = init!(KVStores.create(), 1, ND.zeros(2))
    holder[] = set_updater!(store) do key, pushed, stored
        push!(kept, pushed)
        stored .+= captured[] .* pushed
    end
    return WeakRef(captured)
end

@noinline function hold_a_subclass!(holder, kept)
    captured = Ref(2)
    update(self, key, weight, grad, state) = (push!(kept, grad); weight .+= captured[] .* grad)
    holder[] = set_optimizer!(init!(KVStores.create(), 1, ND.zeros(2)), Optimizer(; update))
    return WeakRef(captured)
end

@noinline function push_and_pull(holder)
    out = ND.zeros(2)
    pull!(push!(holder[], 1, NDArray(Float32[3, 4])), 1, out)
    return Array(out)
end

@noinline is_alive(reference) = reference.value !== nothing
@noinline contents(kept) = Array(only(kept))

@testset "$hold lives as long as its holder" for hold in (hold_an_updater!, hold_a_subclass!)
    level, holder, kept = settled_handles(), Ref{Any}(), []
    captured = hold(holder, kept)
    settled_handles()
    @test push_and_pull(holder) == [6, 8]
    holder[] = nothing
    settled_handles()
    @test !is_alive(captured)
    @test contents(kept) == [3, 4]
    empty!(kept)
    @test settled_handles() == level
end

@noinline function hold_a_cycle!(holder)
    store = init!(KVStores.create(), 1, ND.zeros(2))
    holder[] = set_updater!(store) do key, pushed, stored
        stored .+= store.num_workers .* pushed
    end
    return nothing
end

@testset "an updater that captures its store lives as long as its holder" begin
    level, holder = settled_handles(), Ref{Any}()
    hold_a_cycle!(holder)
    settled_handles()
    @test push_and_pull(holder) == [3, 4]
    holder[] = nothing
    @test settled_handles() == level
end

@testset "one runtime object is one Julia object" begin
    sgd = SGD()
    @test Updater(sgd).optimizer === sgd
    @test deepcopy(sgd) !== sgd
end

@testset "disposal" begin
    x = ND.ones(2)
    level = settled_handles()
    kept = disposing(() -> (; doubled=(x .+ 1) .* x))
    @test live_handles() == level + 1
    @test kept.doubled == [2, 2]
    dispose!(x)
    dispose!(x)
    @test live_handles() == level
    @test_throws StateError size(x)
    @test repr(x) == "disposed DenseNDArray"
    @test kept.doubled == [2, 2]
end

@testset "`disposing` keeps what its result holds, until an outer one ends" begin
    is_usable(x) = isnothing(caught(() -> size(x)))
    for wrap in (identity, x -> [x], x -> Dict(1 => x), x -> Set([(x,)]), x -> Stepped(x, NDArray[]), x -> (loop = Any[x]; push!(loop, loop)))
        made = NDArray[]
        disposing(() -> wrap(last(push!(made, ND.ones(1), ND.ones(2)))))
        @test is_usable.(made) == [false, true]
    end
    made = NDArray[]
    disposing() do
        push!(made, disposing(() -> ND.ones(1)))
        @test is_usable(made[1])
    end
    @test_throws ErrorException disposing(() -> (push!(made, ND.ones(1)); error("early")))
    @test !any(is_usable, made)
end

@testset "a disposed object comes back as a new one" begin
    updater = Updater(SGD(; momentum=0.5))
    before = updater.optimizer
    dispose!(before)
    @test updater.optimizer.momentum == 0.5 && updater.optimizer === updater.optimizer !== before
end
