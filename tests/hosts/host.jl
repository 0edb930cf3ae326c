# host.jl SCENARIO COUNT: what test_hosts.py asks of each language, which says what it means.
using MXLoom

const WORKERS = 8

report(words...) = (println(join(words, ' ')); flush(stdout))

function learner(start)
    weight = initialize!(Parameter("weight"; shape=(32, 32)), Constant(start))
    held = ND.full(1, 0.01)
    steady = LRScheduler(; rate=(_, _) -> only(held))
    trainer = Trainer([weight], Adam(; lr_scheduler=steady))
    return function ()
        w = data(weight)
        loss = Autograd.record() do
            yield()
            @assert Autograd.is_recording()
            ND.tanh(ND.dot(w, w))
        end
        @assert !Autograd.is_recording()
        backward!(loss)
        step!(trainer, 1)
        return w
    end
end

new_store(updater) = set_updater!(updater, init!(KVStores.create(), 0, ND.zeros(1)))
push_one(store) = push!(store, 0, ND.ones(1))

function use_callbacks()
    held = ND.ones(1000)
    push_one(new_store((_...) -> size(held)))
    learner(1.0)()
end

function settled_handles()
    for _ in 1:4
        GC.gc()
        live_handles()
    end
    return live_handles()
end

@noinline function train(count)
    step = learner(0.01)
    for number in 1:count
        step()
        number % 20 == 0 && use_callbacks()
        number % (count ÷ 10) == 0 && report("pages", split(read("/proc/self/statm", String))[2])
    end
end

function steps(count)
    report("handles", settled_handles())
    train(count)
    report("handles", settled_handles())
end

function work(number, count)
    step, x = learner(number / 100), Sym.var("x")
    graph = Sym.dot(x, x)
    return sum(_ -> Float64(only(sum(forward!(bind(graph, cpu(), [step()]))[1]))), 1:count)
end

together(body) = fetch.([Threads.@spawn body(number) for number in 1:WORKERS])

function add_slowly(key, pushed, stored)
    total = stored + pushed
    yield()
    copyto!(stored, total)
end

function threads(count)
    report("together", together(number -> work(number, count))...)
    report("alone", work.(1:WORKERS, count)...)
    stores = [new_store(add_slowly), new_store(add_slowly)]
    set_optimizer!(stores[2], SGD(; learning_rate=1, rescale_grad=-1))
    for store in stores
        together(_ -> foreach(_ -> push_one(store), 1:count))
        total = ND.zeros(1)
        pull!(store, 0, total)
        report("pushed", only(total))
    end
end

function interrupt(count)
    net = Sym.fully_connected(Sym.var("data"); num_hidden=2)
    model = GraphModule(Sym.softmax_output(net; name="softmax"))
    short, long = (NDArrayIter(ND.ones((1, n)), ND.ones(n)) for n in (9, 4_000_000))
    fit!(model, short; num_epoch=1)
    score(model, short, "acc")
    count > 1 && Base.exit_on_sigint(false)
    for number in 1:count
        try
            report("ready")
            iseven(number) ? score(model, long, "acc") : fit!(model, long; num_epoch=1)
        catch thrown
            thrown isa InterruptException ? report("interrupted") : rethrow()
        end
    end
    report("accuracy", only(score(model, short, "acc")).value)
end

function compute(_...)
    for dtype in (Float32, Float64)
        x = ND.ones((300, 300); dtype)
        ND.dot(x, x)
    end
end

function leave(busy)
    started = Channel{Nothing}(Inf)
    for _ in 1:busy
        Threads.@spawn let store = new_store(compute)
            while true
                push_one(store)
                put!(started, nothing)
                yield()
            end
        end
    end
    foreach(_ -> take!(started), 1:(3 * busy))
    step = learner(1.0)
    step()
    return step
end

function leave_from_callback(status)
    leave(0)
    push_one(new_store((_...) -> push_one(new_store((_...) -> exit(status)))))
end

function recurse(_)
    store = new_store(identity)
    set_updater!((_...) -> push_one(store), store)
    try
        push_one(store)
    catch thrown
        thrown isa MXNetError ? report("refused", first(eachsplit(thrown.msg, '\n'))) : rethrow()
    end
    report("sum", only(sum(ND.ones(3))))
end

Base.CoreLogging.disable_logging(Base.CoreLogging.Warn)
const KEPT = getfield(Main, Symbol(ARGS[1]))(parse(Int, ARGS[2]))
