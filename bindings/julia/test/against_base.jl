# Random indexing and arithmetic in every element type, beside the same on Julia's own arrays.
# Run it with --compile=min: compiling for each combination of types takes far longer than running.

using LinearAlgebra, MXLoom, Random, Statistics, Test

const EXAMPLES = parse(Int, get(ENV, "MXLOOM_TEST_EXAMPLES", "100"))
const TYPES = DataType[Float32, Float64, Float16, UInt8, Int32, Int8, Int64, Bool]

function draw_number(rng, T::DataType)
    T === Bool && return rand(rng, Bool)
    if T <: Integer
        extremes = T[typemin(T), typemax(T), typemax(T) - one(T), rand(rng, T)]
        return rand(rng) < 0.2 ? rand(rng, extremes) : T(rand(rng, (T <: Signed ? -4 : 0):5))
    end
    extremes = T[0, NaN, Inf, -Inf, floatmax(T), 0.1, 2.0^24, 2.0^63, 300]
    return rand(rng) < 0.2 ? rand(rng, extremes) : T(rand(rng, -12:12) / 4)
end

function draw_scalar(rng)
    rand(rng) < 0.1 && return rand(rng, Any[π, 1 // 3, Int16(300), UInt32(7), big(2), 255])
    return draw_number(rng, rand(rng, [TYPES; Int; Float64]))
end

draw_size(rng) = Tuple(rand(rng) < 0.03 ? 0 : rand(rng, 1:4) for _ in 1:rand(rng, 1:3))

function draw_array(rng, dims::Tuple=draw_size(rng), T::DataType=rand(rng, TYPES))
    array = Array{T}(undef, dims)
    for position in 1:length(array)
        array[position] = draw_number(rng, T)
    end
    return array
end

"A number, or an array that broadcasts to this size."
function draw_operand(rng, dims::Tuple)
    rand(rng) < 0.4 && return draw_scalar(rng)
    return draw_array(rng, Tuple(rand(rng) < 0.2 ? 1 : n for n in dims[1:rand(rng, 1:end)]))
end

function draw_subscript(rng, n::Int)
    (n == 0 || rand(rng) < 0.2) && return Colon()
    position() = rand(rng) < 0.02 ? rand(rng, (0, n + 1)) : rand(rng, 1:n)
    return rand(rng, Any[
        position(), position(), position():position(), position():-1:position(),
        position():2:position(), Int[position() for _ in 1:rand(rng, 0:3)], rand(rng, Bool, n),
        Int32[position() position(); position() position()], UInt8(position()):UInt8(position()),
    ])
end

function draw_subscripts(rng, dims::Tuple)
    form = rand(rng, 1:10)
    form == 1 && return Any[draw_subscript(rng, prod(dims))]
    form == 2 && return Any[rand(rng, Bool, dims)]
    form == 3 && !(0 in dims) && return Any[rand(rng, CartesianIndices(dims))]
    form == 4 && !(0 in dims) && return Any[rand(rng, CartesianIndices(dims), 3)]
    lengths = form == 5 ? (dims..., 1) : form == 6 && length(dims) > 1 ? dims[1:(end - 1)] : dims
    return Any[draw_subscript(rng, n) for n in lengths]
end

"Dot syntax by its definition, which needs no loop compiled for these types."
function elementwise(f, operands...)
    any(x -> x isa NDArray, operands) && return f.(operands...)
    rank = maximum(ndims(x) for x in operands)
    lengths(d) = Int[size(x, d) for x in operands]
    result = Array{Any}(undef, (0 in lengths(d) ? 0 : maximum(lengths(d)) for d in 1:rank)...)
    for at in CartesianIndices(result)
        item(x) = x isa Array ? x[(min(at[d], size(x, d)) for d in 1:ndims(x))...] : x
        result[at] = f(Any[item(x) for x in operands]...)
    end
    return result
end

"Where Base refuses a float, as in `sqrt(-1.0)`, an array holds NaN."
function with_nan(f)
    return function (terms...)
        try
            return f(terms...)
        catch refusal
            refusal isa DomainError && !(f === (^) && all(x -> x isa Integer, terms)) || rethrow()
            T = float(promote_type(map(typeof, terms)...))
            # IEEE 754 defines these powers, which Base refuses.
            f === (^) && (T(terms[1]) == -Inf || terms[1] === π) && return abs(T(terms[1]))^terms[2]
            return T(NaN)
        end
    end
end

function outcome(body, arguments...)
    try
        result = body(arguments...)
        return result isa NDArray ? Array(result) : result
    catch refusal
        return refusal
    end
end

function is_close(found, expected, T::DataType)
    T <: AbstractFloat || return found == expected
    return isnan(found) && isnan(expected) || isapprox(found, T(expected); rtol=8eps(T))
end

function agrees(found, expected)
    # A result of BigInt or UInt64 may not fit, and which of two faults is met first may differ.
    is_unstored(x) = x isa BigInt || (x isa UInt64 && x > typemax(Int64))
    found isa InexactError && expected isa Array && return any(is_unstored, expected)
    expected isa Exception && return found isa Union{typeof(expected),InexactError,DivideError}
    found isa Exception && return false
    expected isa Number && return found isa Number && agrees([found], Any[expected])
    size(found) == size(expected) || return false
    isempty(expected) && return true
    T = MXLoom.stored_type(mapreduce(typeof, promote_type, expected))
    return eltype(found) == T && all(is_close(found[i], expected[i], T) for i in 1:length(found))
end

const MISMATCHES = String[]

"Runs `body` with the first array on the device, and each other one there or not."
function compare(rng, name, body, arguments...; reference=body)
    first_array = findfirst(x -> x isa Array, arguments)
    is_moved(i, x) = x isa Array && eltype(x) in TYPES && (i == first_array || rand(rng) < 0.7)
    moved = Any[is_moved(i, x) ? NDArray(x) : x for (i, x) in enumerate(arguments)]
    found, expected = outcome(body, moved...), outcome(reference, deepcopy(arguments)...)
    agrees(found, expected) || push!(MISMATCHES, "$name$arguments gave $found, not $expected")
    return nothing
end

function compare_dotted(rng, f, operands...)
    reference = (terms...) -> elementwise(with_nan(f), terms...)
    return compare(rng, f, (terms...) -> elementwise(f, terms...), operands...; reference)
end

function binary(rng)
    f = rand(rng, Any[+, -, *, /, ^, max, min, mod, rem, div, fld, cld, ==, !=, <, <=, >, >=])
    x = draw_array(rng)
    a, b = shuffle(rng, Any[x, draw_operand(rng, size(x))])
    # Such powers would take for ever as BigInt, and overflow as Rational.
    is_unusual(term) = term isa Union{BigInt,Rational}
    (is_unusual(a) || is_unusual(b)) && f in (^, mod, rem, div, fld, cld, +, -, *, /) && return nothing
    # Base negates a negative exponent, which overflows at the least integer of its type.
    f === (^) && any(n -> n isa Signed && n == typemin(n), b) && return nothing
    return compare_dotted(rng, f, a, b)
end

function unary(rng)
    f = rand(rng, Any[
        -, +, abs, abs2, sign, inv, sqrt, exp, log, tanh, floor, ceil, trunc, round, float, isnan,
        isinf, isfinite, iszero, identity, relu, σ, zero, TYPES..., x -> x^2, x -> x^-1,
        x -> round(Int32, x), x -> clamp(x, 0, 1.5), x -> clamp(x, -1, 2), x -> !(x > 0),
        x -> (x > 0) & (x < 2) | (x == -1), x -> ifelse(x > 1, x, x + x),
    ])
    return compare_dotted(rng, f, draw_array(rng))
end

"A tree of calls, whose leaves are positions among three operands."
function draw_tree(rng, depth::Int)
    (depth == 0 || rand(rng) < 0.1) && return rand(rng, 1:3)
    choose(a, b, c) = ifelse(a > 0, b, c)
    f, count = rand(rng, Any[
        (+, 2), (-, 2), (*, 2), (max, 2), (min, 2), (<, 2), (==, 2), ((a, _) -> a, 2), (-, 1),
        (abs, 1), (abs2, 1), (relu, 1), (identity, 1), (round, 1), (Float64, 1), (choose, 3),
        (x -> x / 4, 1), (x -> clamp(x, -1, 2), 1), (x -> x > 1 ? x : -x, 1),
    ])
    return Any[f, (draw_tree(rng, depth - 1) for _ in 1:count)...]
end

evaluate_tree(call, leaf::Int, operands) = operands[leaf]
evaluate_tree(call, tree::Vector, operands) =
    call(tree[1], Any[evaluate_tree(call, branch, operands) for branch in tree[2:end]]...)

"Nested dots, as a new array or in place. The values are small, so every step is exact."
function nested(rng)
    dims, is_uniform = draw_size(rng), rand(rng, Bool)
    function operand()
        T = is_uniform ? Float32 : rand(rng, (Float32, Float64, Int32, Int64))
        lengths = Tuple(!is_uniform && rand(rng) < 0.2 ? 1 : n for n in dims)
        return convert(Array{T}, rand(rng, -3:3, lengths))
    end
    tree, in_place = Any[+, 1, draw_tree(rng, 3)], is_uniform && rand(rng, Bool)
    function fused(a, b, c)
        lazy = evaluate_tree(Broadcast.broadcasted, tree, (a, NDArray(b), NDArray(c)))
        return in_place ? Broadcast.materialize!(a, lazy) : Broadcast.materialize(lazy)
    end
    function reference(operands...)
        result = evaluate_tree(elementwise, tree, operands)
        return in_place ? convert(Array{Float32}, result) : result
    end
    return compare(rng, tree, fused, operand(), operand(), operand(); reference)
end

"Floats whose sums and products are exact in any order."
tame(x::Array) = eltype(x) <: Integer ? x : map!(v -> isfinite(v) ? sign(v) : v, x, x)

function reductions(rng)
    f, x = rand(rng, Any[sum, prod, maximum, minimum, mean]), tame(draw_array(rng))
    f === mean && eltype(x) === Int64 && (x .>>= 16)
    dims = rand(rng, Any[:, 1, 2, (1, 3), 4])
    # No dtype is UInt64, so a product of bytes wraps as Int64.
    wrapped(result) = eltype(result) === UInt64 ? result .% Int64 : result
    return compare(rng, "$f over $dims of ", x -> f(x; dims), x; reference=x -> wrapped(f(x; dims)))
end

function algebra(rng)
    rows, inner, columns = rand(rng, 0:9) == 0 ? 0 : 2, 3, rand(rng, 1:3)
    f = rand(rng, Any[+, -, *, vcat])
    second = f === (*) ? (inner, columns) : f === vcat ? (columns, inner) : (rows, inner)
    a, b = draw_array(rng, (rows, inner)), draw_array(rng, second)
    # Base's product and concatenation refuse a negative Int8 beside UInt8.
    f in (*, vcat) && Set(eltype.((a, b))) == Set((Int8, UInt8)) && return nothing
    small(x) = f === (*) ? map!(v -> isfinite(v) ? sign(v) : one(v), x, x) : x
    return compare(rng, f, f, small(a), small(b))
end

function reading(rng)
    x = draw_array(rng)
    return compare(rng, getindex, getindex, x, draw_subscripts(rng, size(x))...)
end

function writing(rng)
    x = draw_array(rng)
    subscripts = draw_subscripts(rng, size(x))
    part = outcome(getindex, x, subscripts...)
    if !(part isa Array)
        return compare(rng, setindex!, setindex!, x, draw_scalar(rng), subscripts...)
    elseif rand(rng, Bool)
        value = draw_array(rng, size(part), rand(rng, [TYPES; fill(eltype(x), 8)]))
        # Through a matrix of positions, Base assigns only a flat value.
        value = any(s -> s isa Matrix{Int32}, subscripts) ? vec(value) : value
        return compare(rng, setindex!, setindex!, x, value, subscripts...)
    end
    f, operand = rand(rng, Any[+, *, /, (_, new) -> new]), draw_operand(rng, size(part))
    operand isa Union{BigInt,Rational} && return nothing
    update(x, operand, at...) = (x[at...] .= f.(x[at...], operand); x)
    reference(x, operand, at...) = setindex!(x, vec(elementwise(f, x[at...], operand)), at...)
    return compare(rng, "in place $f", update, x, operand, subscripts...; reference)
end

"Functions that Base defines for any `AbstractArray`."
function generic(rng)
    x, d = draw_array(rng), rand(rng, 1:3)
    d = min(d, ndims(x))
    order = randperm(rng, ndims(x))
    position, f = rand(rng, collect(enumerate(Any[
        x -> [v for v in x], x -> collect(Iterators.reverse(x)), x -> reverse(x; dims=d),
        x -> circshift(x, (1, -1)[1:min(2, ndims(x))]), x -> repeat(x, 2, 1, 2), x -> sort(vec(x)),
        x -> map(v -> v > 1 ? v : zero(v), x), x -> (v -> v > 1 ? v : one(v)).(x),
        x -> filter(>(0), x), x -> unique(x), x -> foldl(max, x; init=false), x -> 1 in x,
        x -> mapreduce(iszero, +, x; dims=d, init=0), x -> permutedims(x, order),
        x -> reshape(x, 1, length(x)), x -> copyto!(similar(x, length(x)), x), x -> stack([x, x]),
        x -> fill!(similar(x, Int32), 3), x -> copy(selectdim(x, d, 1:(size(x, d) ÷ 2))),
        x -> (selectdim(x, d, 1:(size(x, d) ÷ 2)) .= 1; x), x -> Array(x) .= x .* false .+ x,
        x -> (x .> 0) .& (x .< 2) .| .!(x .== x), x -> reduce(hcat, [vec(x), vec(x)]),
    ])))
    return compare(rng, "function $position, with $d and $order, of ", f, x)
end

function joins(rng)
    T, rank = rand(rng, (Float32, Int64)), rand(rng, 1:3)
    part() = draw_array(rng, ntuple(_ -> 2, rank), rand(rng) < 0.7 ? T : Float64)
    f, count = rand(rng, Any[
        (vcat, rand(rng, 1:4)), (hcat, rand(rng, 1:4)), ((parts...) -> cat(parts...; dims=3), 2),
        ((a, b, c, d) -> [a b; c d], 4), ((a, b) -> vcat(Array(a), b), 2),
    ])
    return compare(rng, f, f, (part() for _ in 1:count)...)
end

function products(rng)
    T = rand(rng, (Float32, Float64, Int64))
    draw(dims...) = T.(rand(rng, -4:4, dims))
    m, n, k = rand(rng, 1:3, 3)
    p = rand(rng, (1, 2, 3, Inf))
    f, operands... = rand(rng, Any[
        (*, draw(m, n), draw(n)), (*, draw(m, n), draw(n, k), draw(k, m)),
        (*, draw(m, n), Diagonal(draw(n))), (*, Symmetric(draw(m, m)), draw(m, n)),
        ((a, b) -> only(a' * b), draw(m), draw(m)), ((a, b) -> a * b', draw(m), draw(n)),
        (dot, draw(m, n), draw(m, n)), (kron, draw(m, n), draw(k, m)), (kron, draw(m), draw(n)),
        (tr, draw(m, m)), (diag, draw(m, n)), (x -> norm(x, p), draw(m, n)),
        ((c, a, b) -> mul!(c, a, b, 2, 3), draw(m, k), draw(m, n), draw(n, k)),
    ])
    return compare(rng, f, f, operands...)
end

@testset "a huge odd exponent keeps the sign" begin
    n = 2^53 + 1
    @test Array(NDArray(Float32[-1, -2, 0.5]) .^ n) == [-1, -Inf, 0]
    @test Array((-1.0) .^ NDArray([n, n + 1, -n, 3])) == [-1, 1, -1, -1]
end

@testset "$property" for (property, weight) in (
    binary => 3, unary => 2, nested => 1, reductions => 0.5, algebra => 0.25, reading => 0.5,
    writing => 0.5, generic => 1, joins => 0.5, products => 0.5,
)
    rng = Xoshiro(2024)
    empty!(MISMATCHES)
    for _ in 1:(weight * EXAMPLES)
        property(rng)
    end
    foreach(println, first(sort(MISMATCHES; by=length), 12))
    @test length(MISMATCHES) == 0
end
