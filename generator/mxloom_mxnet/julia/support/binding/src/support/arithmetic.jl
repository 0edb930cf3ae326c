
# Functions of two elements. The runtime's operators want one dtype and truncate a number to it, so
# operands are promoted here first.

const BROADCASTING = Dict(
    :add => :broadcast_add,
    :subtract => :broadcast_sub,
    :multiply => :broadcast_mul,
    :divide => :broadcast_div,
    :power => :broadcast_power,
    :modulo => :broadcast_mod,
    :maximum => :broadcast_maximum,
    :minimum => :broadcast_minimum,
    :equal => :broadcast_equal,
    :not_equal => :broadcast_not_equal,
    :greater => :broadcast_greater,
    :greater_equal => :broadcast_greater_equal,
    :lesser => :broadcast_lesser,
    :lesser_equal => :broadcast_lesser_equal,
)

combine(x::SymbolicNode, operation::Symbol, other, reflected::Bool) =
    call_located("Symbol.combine", x, operation, other, reflected)::SymbolicNode

"Runs the operator on both terms converted to `type`."
function compute(operation::Symbol, type::Union{Nothing,DataType}, a::Term, b::Term)
    if type === Bool && (a isa Real || b isa Real)
        # Beside a number, the runtime would make the booleans integers.
        return cast(Bool, compute(operation, UInt8, a, b))
    end
    left, right = cast(type, a), cast(type, b)
    is_node(left) || is_node(right) || return deferred(operation, type, left, right)
    return Element(operated(operation, left, right), type)
end

function operated(operation::Symbol, left::Term, right::Term)
    left isa Real && return combine(right.tensor, operation, left, true)
    right isa Real && return combine(left.tensor, operation, right, false)
    return getglobal(operators(left.tensor), BROADCASTING[operation])(left.tensor, right.tensor)
end

"Whether these are integers that no dtype promotes without loss, such as `Int8` and `UInt8`."
function needs_host(a::Term, b::Term)
    is_integer(a) && is_integer(b) && !is_node(a) && !is_node(b) || return false
    type = promote_type(type_of(a), type_of(b))
    return !(type in ELEMENT_TYPES && includes(type, type_of(a)) && includes(type, type_of(b)))
end

function plain(f, operation::Symbol, a::Term, b::Term)
    needs_host(a, b) && return on_host(f, a, b)
    type = common_type(a, b)
    return compute(operation, type === Bool && f in (+, -) ? Int : type, a, b)
end

function multiply(a::Term, b::Term)
    if is_integer(a) != is_integer(b) && !is_node(a) && !is_node(b)
        # `false` is a strong zero, so that a mask also clears NaN and Inf.
        mask, x = is_integer(a) ? (a, b) : (b, a)
        mask isa Element && mask.type === Bool && return ifelse(mask, x, false)
        mask === false && return mapped(:zeros_like, x)
    end
    return plain(*, :multiply, a, b)
end

divide(a::Term, b::Term) = compute(:divide, float_type(common_type(a, b)), a, b)

function power(base::Term, exponent::Term)
    type = common_type(base, exponent)
    (is_node(base) || is_node(exponent)) && return compute(:power, type, base, exponent)
    is_small = exponent isa Integer && 0 <= exponent <= typemax(Int8)
    if is_integer(base) && is_integer(exponent)
        is_small && base.type !== Bool || return on_host(^, base, exponent)
        return compute(:power, base.type, base, exponent)
    end
    # A narrow float would round an integer exponent, and with that the sign of the result.
    wide = is_integer(exponent) && !is_small ? Float64 : type
    loses_parity(exponent) || return cast(type, compute(:power, wide, base, exponent))
    odd = rem(exponent, 2)
    return cast(type, compute(:power, wide, base, exponent - odd) * compute(:power, wide, base, odd))
end

"Whether this holds an odd integer that even `Float64` rounds to an even one."
loses_parity(n::Real) = n isa Integer && isodd(n) && abs(n) > maxintfloat()
loses_parity(x::Element) = x.type === Int64 && any(loses_parity, Array(x.tensor))

function modulo(a::Term, b::Term)
    (is_node(a) || is_node(b)) && return compute(:modulo, common_type(a, b), a, b)
    is_integer(a) && is_integer(b) && return on_host(mod, a, b)
    type = common_type(a, b)
    result = compute(:modulo, type, a, b)
    # The operator gives 0 for a divisor of 0.
    b isa Real && return iszero(cast(type, b)) ? result + type(NaN) : result
    return ifelse(b == 0, type(NaN), result)
end

function remainder(a::Term, b::Term)
    is_integer(a) && is_integer(b) && return on_host(rem, a, b)
    type = common_type(a, b)
    dividend, divisor = cast(type, a), cast(type, b)
    return sign(dividend) * modulo(abs(dividend), abs(divisor))
end

"Whether converting to `type` keeps the order between this term and the other."
function compares_in(type::DataType, x::Term, other::Term)
    if x isa Real
        type <: AbstractFloat && return type(x) == x || isnan(x)
        return isinteger(x) && typemin(type) <= x <= typemax(type)
    end
    type === Float64 || return includes(type, x.type)
    return x.type !== Int64 || (other isa Real && abs(float(other)) < maxintfloat())
end

function compare(f, operation::Symbol, a::Term, b::Term)
    if !(is_node(a) || is_node(b)) || is_integer(a isa Element ? a : b)
        types = Any[x.type for x in (a, b) if x isa Element]
        for type in (nothing in types ? () : push!(types, Int64, Float64))
            compares_in(type, a, b) && compares_in(type, b, a) &&
                return cast(Bool, compute(operation, type, a, b))
        end
        is_node(a) || is_node(b) || return on_host(f, a, b)
    end
    # In a graph, comparing floats gives floats, which combine with inputs of any precision.
    return compute(operation, common_type(a, b), a, b)
end

is_mask(x::Term) = type_of(x) === Bool || (is_node(x) && !is_integer(x))

logical(f, operation::Symbol, a::Term, b::Term) =
    is_mask(a) && is_mask(b) ? compute(operation, common_type(a, b), a, b) : on_host(f, a, b)

for (A, B) in ((Element, Element), (Element, Real), (Real, Element))
    for (f, operation) in (:+ => :add, :- => :subtract, :max => :maximum, :min => :minimum)
        @eval Base.$f(a::$A, b::$B) = plain($f, $(QuoteNode(operation)), a, b)
    end
    for (f, own) in (:* => :multiply, :/ => :divide, :^ => :power, :mod => :modulo, :rem => :remainder)
        @eval Base.$f(a::$A, b::$B) = $own(a, b)
    end
    for (f, operation) in (
        :(==) => :equal,
        :!= => :not_equal,
        :> => :greater,
        :>= => :greater_equal,
        :< => :lesser,
        :<= => :lesser_equal,
    )
        @eval Base.$f(a::$A, b::$B) = compare($f, $(QuoteNode(operation)), a, b)
    end
    for (f, operation) in (:& => :minimum, :| => :maximum, :xor => :not_equal)
        @eval Base.$f(a::$A, b::$B) = logical($f, $(QuoteNode(operation)), a, b)
    end
    for f in (:div, :fld, :cld, :<<, :>>, :>>>, :isequal, :isless)
        @eval Base.$f(a::$A, b::$B) = on_host($f, a, b)
    end
end

function Base.ifelse(condition::Element, a::Term, b::Term)
    is_node(condition) && throw(InvalidTypeError("in a graph, use `Sym.where` for `ifelse`"))
    condition.type === Bool ||
        throw(InvalidTypeError("`ifelse` needs a condition of Bool, but got $(condition.type)"))
    type = common_type(a, b)
    return deferred(Symbol(:where_, type_name(type)), type, condition, cast(type, a), cast(type, b))
end

function Base.clamp(x::Element, low::Term, high::Term)
    type = common_type(x, low, high)
    if low isa Real && high isa Real && low <= high && !(is_integer(x) && type <: Integer)
        a_min, a_max = cast(type, low), cast(type, high)
        is_node(x) && return operate(:clip, cast(type, x); a_min, a_max)
        return deferred(:clip, type, cast(type, x), a_min, a_max)
    end
    is_node(x) && return min(max(x, low), high)
    return ifelse(x > high, high, ifelse(x < low, low, x))
end
