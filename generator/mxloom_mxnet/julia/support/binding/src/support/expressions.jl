
# Operations on arrays' elements are deferred, so that a whole expression takes one call.

"The element that `name` will compute from these terms."
deferred(name::Symbol, type::DataType, inputs::Term...) =
    Element(Step(name, Any[inputs...], SCOPE[]), type)

is_deferred(x) = x isa Element && x.source isa Step

"Reading `tensor` evaluates a deferred element."
function Base.getproperty(x::Element, name::Symbol)
    name === :tensor || return getfield(x, name)
    step = getfield(x, :source)
    step isa Step || return step
    # It may have been written inside another scope, such as `Autograd.pause`.
    evaluate() = evaluated(step, nothing)
    return x.source = step.scope === SCOPE[] ? evaluate() : within_scope(evaluate, step.scope)
end

"One of the tensors that it is computed from, and so on its context."
function first_tensor(x::Element)
    step = x.source
    step isa Step || return step
    return first_tensor(step.inputs[findfirst(input -> input isa Element, step.inputs)])
end

struct Expression
    operands::Vector{Any}
    steps::Vector{Step}
    # For each step, its inputs' positions among the operands, or negated among the steps.
    inputs::Vector{Vector{Int}}
end

function add_step!(expression::Expression, step::Step)::Int
    known = findlast(other -> other === step, expression.steps)
    known === nothing || return known
    positions = Int[]
    for input in step.inputs
        if is_deferred(input) && (input.source::Step).scope === step.scope
            push!(positions, -add_step!(expression, input.source::Step))
        else
            push!(expression.operands, input isa Element ? input.tensor : input)
            push!(positions, length(expression.operands))
        end
    end
    push!(expression.inputs, positions)
    return length(push!(expression.steps, step))
end

function evaluated(last_step::Step, target::Union{Nothing,NDArray})::NDArray
    expression = Expression([], Step[], Vector{Int}[])
    add_step!(expression, last_step)
    text, count = IOBuffer(), length(expression.operands)
    for (step, positions) in zip(expression.steps, expression.inputs)
        step === first(expression.steps) || write(text, ';')
        write(text, step.name)
        for position in positions
            write(text, ' ')
            write(text, string((position > 0 ? position : count - position) - 1))
        end
    end
    return call_library("nd.evaluate_expression", String(take!(text)), expression.operands, target)
end

function assign_element!(target::NDArray, x::Element)
    step = x.source
    return step isa Step && step.scope === SCOPE[] ? evaluated(step, target) : assign!(target, x.tensor)
end
