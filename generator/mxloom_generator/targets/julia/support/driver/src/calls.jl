
# Makes a call as a Julia user would write it.

struct Parameter
    name::String
    keyword::Symbol
    place::Symbol
    type::Any
end

struct Member
    style::Symbol
    target::Any
    returns::Any
    params::Vector{Parameter}
end

const MEMBERS = Dict{String,Member}()
const OVERRIDABLE = Dict{String,Tuple{Symbol,Vector{Any}}}()

function offer(key::String, style::Symbol, target, returns, params...)
    MEMBERS[key] = Member(style, target, returns, Parameter[Parameter(p...) for p in params])
    return nothing
end

struct Unrepresentable <: Exception
    message::String
end

function arrange(member::Member, args::Message)
    positional, keywords, skipped = Any[], Pair{Symbol,Any}[], 0
    for name in keys(args)
        any(param -> param.name == name, member.params) || throw(Unrepresentable("no parameter $name"))
    end
    for param in member.params
        if !haskey(args, param.name)
            # In the binding, an optional parameter before a required one is written `nothing`.
            param.place === :required && push!(positional, nothing)
            skipped += param.place === :optional
            continue
        end
        value = to_julia(param.type, args[param.name])
        if param.place === :keyword
            push!(keywords, Pair{Symbol,Any}(param.keyword, value))
        elseif param.place === :keywords
            for entry in value
                push!(keywords, Pair{Symbol,Any}(Symbol(entry.first), entry.second))
            end
        else
            append!(positional, fill(nothing, skipped))
            skipped = 0
            param.place === :variadic ? append!(positional, value) : push!(positional, value)
        end
    end
    return positional, keywords
end

function perform(request::Message)
    member = MEMBERS[request["function"]::String]
    positional, keywords = arrange(member, request["args"]::Message)
    receiver = get(request, "receiver", nothing)
    if has(receiver, "overrides")
        for (key, callback) in receiver["overrides"]::Message
            keyword, parts = OVERRIDABLE[key]
            push!(keywords, Pair{Symbol,Any}(keyword, closure(callback["callback"]::Int, parts)))
        end
        receiver = nothing
    end
    receiver = to_julia(:object, receiver)
    receiver === nothing || pushfirst!(positional, receiver)
    target = member.target
    if member.style === :getter
        return to_protocol(member.returns, getproperty(receiver, target))
    elseif member.style === :setter || member.style === :refill
        value = positional[2]
        view = member.style === :refill && value !== nothing ? getproperty(receiver, target) : nothing
        view === nothing ? setproperty!(receiver, target, value) : refill!(view, value)
        return nothing
    elseif member.style === :static
        target, owner = target
        pushfirst!(positional, owner)
    elseif member.style === :scope
        pushfirst!(positional, () -> (send(message("type", "entered")); serve(); nothing))
    end
    target = idiomatic_target!(request["function"]::String, target, receiver, positional, keywords)
    result = try
        isempty(keywords) ? target(positional...) : Core.kwcall(named(keywords), target, positional...)
    catch cause
        is_refused_by_types(cause, member.style === :static ? target : member.target) ? throw(Unrepresentable(string(typeof(cause)))) : rethrow()
    end
    check_idioms(target, receiver, result)
    if member.returns isa Vector && member.returns[1] === :context
        MXLoom.within(result) do given...
            send(message("type", "entered", "value", isempty(given) ? nothing : to_protocol(member.returns[2], given[1])))
            serve()
        end
        return nothing
    end
    return member.returns === nothing ? nothing : to_protocol(member.returns, result)
end

function refill!(view, items)
    empty!(view)
    for item in items
        view isa AbstractDict ? (view[item.first] = item.second) : push!(view, item)
    end
    return nothing
end

function named(keywords::Vector{Pair{Symbol,Any}})
    names, values = Any[], Any[]
    for (name, value) in keywords
        push!(names, name)
        push!(values, value)
    end
    return NamedTuple{(names...,)}((values...,))
end

is_refused_by_types(cause, target) =
    cause isa UndefKeywordError ||
    (cause isa TypeError && cause.func === Symbol("keyword argument")) ||
    (cause isa MethodError && (cause.f === target || cause.f === Core.kwcall))

function closure(number::Int, parts::Vector{Any}, held=nothing)
    return function (arguments...)
        Base.donotdelete(held)
        args = Any[]
        for position in eachindex(arguments)
            push!(args, to_protocol(get(parts, position + 2, :any), arguments[position]))
        end
        send(message("type", "invoke", "callback", number, "args", args))
        return to_julia(something(get(parts, 2, :any), :any), serve())
    end
end
