# Reads the switches in a mutated copy of the Julia binding. Each of its modules includes this.

const MUTANT_SWITCHES = Ref(Ptr{UInt8}(0))

@noinline function mutant_is_on(number::Int)
    Base.generating_output() && return false
    if MUTANT_SWITCHES[] == C_NULL
        path, read_write, read_and_write, shared = ENV["MXLOOM_MUTANT_SWITCHES"], 2, 3, 1
        file = @ccall open(path::Cstring, read_write::Cint)::Cint
        MUTANT_SWITCHES[] = @ccall mmap(
            C_NULL::Ptr{Cvoid},
            Base.filesize(path)::Csize_t,
            read_and_write::Cint,
            shared::Cint,
            file::Cint,
            0::Int64,
        )::Ptr{UInt8}
    end
    unsafe_store!(MUTANT_SWITCHES[] + 2 * number + 1, 1)
    return unsafe_load(MUTANT_SWITCHES[] + 2 * number) != 0
end
