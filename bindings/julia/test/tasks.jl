@testset "a scope follows its task" begin
    entered, checked = Base.Event(), Base.Event()
    recorder = Threads.@spawn Autograd.record() do
        notify(entered)
        wait(checked)
        Autograd.is_recording(), fetch(Threads.@spawn Autograd.is_recording())
    end
    wait(entered)
    @test !Autograd.is_recording()
    notify(checked)
    @test fetch(recorder) == (true, true)
    @test as_default(() -> ND.ones(1).context, cpu(2)) == cpu(2)
    @test_throws ErrorException Autograd.record(() -> error("inside"))
    @test !Autograd.is_recording()
end

function sum_through_a_store(updater, number)
    store = set_updater!(updater, init!(KVStores.create(), 1, ND.zeros(1)))
    foreach(_ -> push!(store, 1, ND.full(1, number)), 1:20)
    out = ND.zeros(1)
    pull!(store, 1, out)
    return only(out)
end

@testset "callbacks of eight tasks may yield and collect" begin
    tasks = map(1:8) do number
        Threads.@spawn sum_through_a_store(number) do key, pushed, stored
            number == 1 ? GC.gc(false) : isodd(number) ? yield() : sleep(0.001)
            stored .+= pushed
        end
    end
    @test fetch.(tasks) == 20 .* (1:8)
end

@testset "a task may move between threads again after a callback" begin
    @test !fetch(Threads.@spawn (sum_through_a_store((_...) -> nothing, 1); current_task().sticky))
end

@testset "a callback may wait for a task that uses the library" begin
    @test sum_through_a_store((_, pushed, stored) -> stored .+= fetch(@async 2 * pushed), 1) == 40
end

@testset "tasks of one thread take turns on a shared object" begin
    depth = Ref(0)
    metric = CustomMetric((_, _) -> (depth[] += 1; sleep(0.001); (depth[] -= 1) + 1.0))
    x = ND.ones(1)
    foreach(wait, [@async update!(metric, [x], [x]) for _ in 1:4])
    @test (metric.sum_metric, metric.num_inst) == (4, 4)
end

@testset "each task gets its own prediction from one module" begin
    model = GraphModule(2 * Sym.var("data"); label_names=nothing)
    init_params!(bind!(model, ["data" => (1, 1)]; for_training=false))
    tasks = [Threads.@spawn [only(predict(model, ND.full((1, 1), n))) for _ in 1:50] for n in 1:4]
    @test fetch.(tasks) == fill.([2, 4, 6, 8], 50)
end
