# What each kind of Julia value becomes in the runtime, and back.

"The JSON of one argument, as the runtime received it."
function arrived(body, key::String, name::String)
    refusal = caught(() -> MXLoom.dry_run(body, key))
    found = match(Regex("\"$name\": (\"[^\"]*\"|[\\[{](?:(?1)|[,: ])*[\\]}]|[-+.\\w]+)"), refusal.msg)
    return found === nothing ? refusal : found[1]
end

@testset "$(typeof(value)) comes back as $(typeof(expected))" for (value, expected) in Any[
    nothing => nothing, false => false, true => true, Int8(-3) => -3, typemin(Int64) => typemin(Int64),
    big(typemax(Int64)) => typemax(Int64), 1 // 4 => 0.25, -0f0 => -0.0, :α => "α", SubString("a\0b", 2) => "\0b",
    "" => "", Float16 => "float16", (1, "a") => Any[1, "a"], 1:2 => Any[1, 2], Any[] => Any[], Pair[] => Any[],
    (;) => Dict{Any,Any}(), (a=1, b=2, c=3) => Dict{Any,Any}("a" => 1, "b" => 2, "c" => 3),
    ["a" => [1]] => Dict{Any,Any}("a" => Any[1]), Int8[1 2 3; 4 5 6] => Int8[1 2 3; 4 5 6],
    Int16[1 2] => Int64[1 2], [1 // 2;;] => [0.5;;], trues(1, 2) => [true true], zeros(0, 2) => zeros(0, 2),
    String => String, 2im => 2im, ["a";;] => ["a";;], sin => sin,
]
    found = MXLoom.inherited(value)
    @test typeof(found) == typeof(expected) && isequal(found, expected)
end

@testset "a value that cannot cross is refused, and nothing of the call is kept" begin
    @test_throws "base.inherited: -9223372036854775809 does not fit" MXLoom.inherited(big(typemin(Int64)) - 1)
    @test_throws InvalidValueError MXLoom.inherited(UInt64(2)^63)
    held = length(MXLoom.HOST.values)
    @test_throws InvalidValueError MXLoom.inherited((sin, cos, big(2)^64))
    @test length(MXLoom.HOST.values) <= held
    failing = NN.Lambda(_ -> (sin, cos, tan, big(2)^64))
    @test_throws InvalidValueError failing(ND.ones(1))
    @test !(tan in values(MXLoom.HOST.values))
    @test_throws "no dimension follows LAST" LAST - -1
    @test (LAST - 1) - -1 == LAST - 0 == LAST
end

@testset "dimensions and positions cross both ways" begin
    @test [Accuracy(; axis).axis for axis in (1, UInt8(2), LAST, LAST - 1)] == [1, 2, LAST, LAST - 1]
    x = ND.ones(3)
    @test [arrived(() -> ND.slice_axis(x; axis=1, start), "nd.slice_axis", "begin") for start in (1, -1)] == ["0", "-1"]
    @test indices(SequentialSampler(2)) == [1, 2]
end

@testset "a record is a tuple, a pair, named fields or itself" begin
    header = IRHeader(0, 2.0, 3, 4)
    sent(header) = arrived(() -> Recordio.pack(header, UInt8[]), "recordio.pack", "header")
    @test sent(header) == sent((0, 2, 3, 4)) == sent((id2=4, id=3, label=2, flag=0)) == "[0, 2.0, 3, 4]"
    @test sent((flag=0, label=[1f0], id=3, id2=4)) == """[0, {"array": [1.0]}, 3, 4]"""
    @test sent((0, 2, 3, 4, 5)) isa InvalidTypeError
    @test Recordio.unpack(Recordio.pack(header, view(UInt8[1, 2], 2:2))) == UnpackedRecord(header, [0x02])
    for shapes in Any[["a" => (2, 3)], [("a", (2, 3))], [(name="a", shape=(2, 3))], [NamedShape("a", (2, 3))]]
        @test only(DataBatch(NDArray[]; provide_data=shapes).provide_data).shape == (2, 3)
    end

    value = NamedValue("a", 1.0)
    @test convert(NamedValue, "a" => 1.0) == convert(NamedValue, (value=1.0, name="a")) == value
    @test length(value) == 2 && collect(value) == ["a", 1.0]
    @test length(Set([value, NamedValue("a", 1.0), NamedValue("a", 2.0)])) == 2
    @test value != NamedValue("b", 1.0) && ImageSize(1, 2) != LabelledFile("a", 2) && hash(value) != hash(NamedValue("b", 1.0))
end

@testset "the alternative of a union decides the conversion" begin
    shown(source) = arrived(() -> NDArrayIter(source), "NDArrayIter.new", "data")
    array = """{"array": [1.0]}"""
    @test shown([1.0]) == array
    @test shown([[1.0], ND.ones(1)]) == """[$array, {"object": null}]"""
    @test shown((; a=[1.0])) == shown(["a" => [1.0]]) == """{"a": $array}"""
    @test arrived(() -> Image.imdecode(UInt8[1]), "image.imdecode", "buf") == """{"array": [1]}"""
    @test arrived(() -> Sym.group([Sym.var("a")])[1], "Symbol.output", "which") == "0"
    @test arrived(() -> infer_shape(Sym.var("a"); a=2), "Symbol.infer_shape", "shapes") == """{"a": [2]}"""
end

@testset "results have concrete types" begin
    x, file = Sym.var("x"), joinpath(mktempdir(), "arrays")
    executor = simple_bind(x, cpu(); grad_req=:null, x=(2,))
    ND.save(file, Dict("a" => ND.ones(1)))
    updater = Updater(Adam())
    updater(0, ND.ones(1), ND.ones(1))
    @test ND.load(file) isa Dict{String,NDArray}
    @test ND.slice_channel(ND.ones(2); num_outputs=2, axis=1) isa Vector{NDArray}
    @test copy(executor.grad_arrays) isa Vector{Union{Nothing,NDArray}}
    @test infer_shape(x; x=(2,)).outputs isa Vector{Dims}
    @test infer_type(x; x=Int8).outputs isa Vector{DataType}
    @test attr_dict(x) isa Dict{String,Dict{String,String}}
    @test keytype(SGD().lr_mult) == Union{Int,String}
    @test updater.states[0] isa Vector{Union{Nothing,NDArray}}
    @test get_name_value(Accuracy()) isa Vector{NamedValue}
end

@testset "an array is copied to each of Base's forms" begin
    x = NDArray(Int32[1 2])
    @test collect(x)::Matrix{Int32} == Array{Float32}(x)::Matrix{Float32} == Matrix{Int8}(x)::Matrix{Int8} == [1 2]
    @test copyto!(zeros(3), x) == [1, 2, 0]
    @test IndexStyle(x) == IndexStyle(DataBatch([x]).data) == IndexLinear()
    @test NDArray{Float64,2}([1 2]) isa NDArray{Float64,2}
    for copier in (deepcopy, x -> only(deepcopy(DataBatch([x])).data))
        @test copier(x)::NDArray{Int32,2} == x
    end
    pair = deepcopy((x, x))
    @test pair[1] === pair[2] !== x
end

@testset "progress is logged as information" begin
    Base.CoreLogging.disable_logging(Base.CoreLogging.Debug)
    @test_logs (:info, r"a_weight") set_verbosity!(One(); verbose=true)("a_weight", ND.ones(1))
    Base.CoreLogging.disable_logging(Base.CoreLogging.Info)
end
