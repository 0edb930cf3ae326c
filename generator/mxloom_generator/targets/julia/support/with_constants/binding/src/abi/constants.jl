
# Constants are read when the package is loaded, since the library may be newer than its compiled code.

const CONSTANT_READERS = Function[]

read_when_loaded(reader::Function) = push!(CONSTANT_READERS, reader)

__init__() = foreach(reader -> reader(), CONSTANT_READERS)
