# Each kind of Julia code that the runtime calls. `hook` runs inside that code.

mutable struct Mine <: Exception end

function register_scaling(hook, name)
    CustomOps.register(name) do settings
        factor = parse(Float32, settings["factor"])
        function forward(self, is_train, req, inputs, outputs, aux)
            hook()
            assign!(self, outputs[1], req[1], factor * Array(inputs[1]))
        end
        backward(self, req, out_grad, inputs, outputs, in_grad, aux) =
            assign!(self, in_grad[1], req[1], factor * out_grad[1])
        CustomOpProp(; create_operator=(_...) -> CustomOp(; forward, backward))
    end
end

function custom_operator(hook)
    register_scaling(hook, "scaling")
    x = attach_grad!(NDArray(sample(2, 3)))
    y = Autograd.record() do
        ND.custom(ND.custom(x; op_type="scaling", factor=2); op_type="scaling", factor=3)
    end
    backward!(y)
    return y ≈ 6 * sample(2, 3) && x.grad == fill(6, 2, 3)
end

function optimizer(hook)
    function update(self, index, weight, grad, state)
        hook()
        state .+= grad
        weight .-= get_lr(self, index) .* state
    end
    updater = Updater(Optimizer(; learning_rate=0.5, update, create_state=(_, _, w) -> zero(w)))
    weight = ND.zeros(2)
    foreach(_ -> updater(0, ND.ones(2), weight), 1:2)
    return weight == [-1.5, -1.5]
end

function initializer(hook)
    init_weight(self, name, array) = (hook(); array .= sample(size(array)...))
    weight = initialize!(Parameter("d_weight"; shape=(2, 3)), Initializer(; init_weight))
    return data(weight) == sample(2, 3)
end

function metric(hook)
    function update(self, labels, predictions)
        hook()
        self.sum_metric += only(sum(predictions[1] - labels[1]))
        self.num_inst += size(labels[1], 2)
    end
    gap = EvalMetric("gap"; update)
    update!(gap, ND.zeros((2, 3)), ND.ones((2, 3)))
    return get_name_value(gap) == [NamedValue("gap", 2)]
end

function iterator(hook)
    left = Ref(0)
    batches = DataIter(;
        batch_size=3,
        provide_data=_ -> ["data" => (2, 3)],
        reset=_ -> left[] = 2,
        next=_ -> (hook(); (left[] -= 1) < 0 ? nothing : DataBatch([ND.full((2, 3), left[])])),
    )
    model = GraphModule(2 * Sym.var("data"); label_names=nothing)
    init_params!(bind!(model, batches.provide_data; for_training=false))
    return predict(model, batches) == [fill(2, 2, 3) zeros(2, 3)]
end

function scheduler(hook)
    lr_scheduler = LRScheduler(; rate=(self, n) -> (hook(); self.base_lr / max(n, 1)))
    updater, weight = Updater(SGD(; learning_rate=1, lr_scheduler)), ND.zeros(1)
    foreach(_ -> updater(0, ND.ones(1), weight), 1:2)
    return weight == [-1.5]
end

function bucket_generator(hook)
    model = BucketingModule(4) do length
        hook()
        (sum(Sym.var("data"); dims=1) * length, ["data"], nothing)
    end
    init_params!(bind!(model, ["data" => (4, 3)]; for_training=false))
    forward!(model, DataBatch([ND.ones((2, 3))]; bucket_key=2, provide_data=["data" => (2, 3)]))
    return only(model.outputs) == fill(4, 1, 3)
end

function block(hook)
    net = Block(; typename="Doubler", forward=(self, x) -> (hook(); 2 * self.registered_children["inner"](x)))
    name_scope(() -> register_child!(net, NN.Dense(2), "inner"), net)
    initialize!(net, One())
    return startswith(net.name, "doubler") && net(ND.ones((3, 4))) == fill(6, 2, 4)
end

function hybrid_block(hook)
    net = HybridBlock(; hybrid_forward=(self, x, params) -> (hook(); relu.(params["weight"] * x)))
    register_parameter!(net, "weight", get!(net.params, "weight"; shape=(2, 3)))
    hybridize!(initialize!(net, Constant(sample(2, 3))))
    return net(NDArray(sample(3, 4))) ≈ relu.(sample(2, 3) * sample(3, 4))
end

@testset "$program" for program in (
    custom_operator, optimizer, initializer, metric, iterator, scheduler, bucket_generator, block,
    hybrid_block,
)
    seen = []
    @test program(() -> push!(seen, only(sum(ND.ones(3)))))
    @test unique(seen) == [3]
    mine = Mine()
    @test caught(() -> program(() -> throw(mine))) === mine
end

@testset "a custom operator sees and gives Julia's sizes" begin
    infer_shape(self, sizes) = InferredShapes(sizes, [(1, sizes[1][2])], [])
    CustomOps.register(_ -> CustomOpProp(; infer_shape), "column_sums")
    @test size(Sym.custom(Sym.var("x"; shape=(2, 3)); op_type="column_sums")) == (1, 3)
end

@testset "a result that cannot cross is an error" begin
    @test_throws InvalidTypeError Updater(SGD(; lr_scheduler=LRScheduler(; rate=(_...) -> "fast")))(
        0, ND.ones(1), ND.ones(1)
    )
end
