
# The JSON of the protocol, whose only numbers are integers. Julia's standard library has no JSON.

const Message = Dict{String,Any}

mutable struct Reader
    const bytes::Vector{UInt8}
    position::Int
end

parse_json(text::String) = read_value(Reader(Vector{UInt8}(text), 1))

next_char(reader::Reader) = Char(reader.bytes[(reader.position += 1) - 1])

function peek_token(reader::Reader)
    while reader.bytes[reader.position] <= 0x20
        reader.position += 1
    end
    return Char(reader.bytes[reader.position])
end

function consumes(reader::Reader, token::Char)
    found = peek_token(reader) == token
    reader.position += found
    return found
end

function read_value(reader::Reader)
    if consumes(reader, '{')
        members = Message()
        while !consumes(reader, '}')
            name = read_value(reader)::String
            consumes(reader, ':') || error("expected a colon at byte $(reader.position)")
            members[name] = read_value(reader)
            consumes(reader, ',')
        end
        return members
    elseif consumes(reader, '[')
        items = Any[]
        while !consumes(reader, ']')
            push!(items, read_value(reader))
            consumes(reader, ',')
        end
        return items
    elseif consumes(reader, '"')
        return read_string(reader)
    end
    start = reader.position
    while !(Char(reader.bytes[reader.position]) in ",]} ")
        reader.position += 1
    end
    word = String(reader.bytes[start:(reader.position - 1)])
    return word == "null" ? nothing : word in ("true", "false") ? word == "true" : parse(Int, word)
end

const ESCAPES = Dict('b' => '\b', 'f' => '\f', 'n' => '\n', 'r' => '\r', 't' => '\t')

function read_string(reader::Reader)
    text = IOBuffer()
    while (char = next_char(reader)) != '"'
        if char != '\\'
            write(text, UInt8(char))
        elseif (char = next_char(reader)) == 'u'
            write(text, Char(parse(Int, String([next_char(reader) for _ in 1:4]); base=16)))
        else
            write(text, get(ESCAPES, char, char))
        end
    end
    return String(take!(text))
end

function write_json(io::IOBuffer, value)
    if value isa String
        write(io, '"')
        for byte in codeunits(value)
            is_plain = byte >= 0x20 && byte != UInt8('"') && byte != UInt8('\\')
            is_plain ? write(io, byte) : write(io, "\\u", string(byte; base=16, pad=4))
        end
        write(io, '"')
    elseif value isa Message
        write(io, '{')
        for (position, (name, item)) in enumerate(value)
            position > 1 && write(io, ',')
            write_json(io, name)
            write(io, ':')
            write_json(io, item)
        end
        write(io, '}')
    elseif value isa Vector{Any}
        write(io, '[')
        for (position, item) in enumerate(value)
            position > 1 && write(io, ',')
            write_json(io, item)
        end
        write(io, ']')
    elseif value isa Bool
        write(io, value ? "true" : "false")
    else
        write(io, value === nothing ? "null" : string(value::Int))
    end
    return nothing
end

function message(members...)
    result = Message()
    for position in 1:2:length(members)
        result[members[position]::String] = members[position + 1]
    end
    return result
end
