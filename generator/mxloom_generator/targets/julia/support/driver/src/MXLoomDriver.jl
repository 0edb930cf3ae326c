
"Serves the conformance protocol through the public API of MXLoom."
module MXLoomDriver

using Dates: DateTime, Millisecond
using Logging: Logging
using MXLoom: MXLoom

@nospecialize
Base.Experimental.@max_methods 1

include("json.jl")
include("values.jl")
include("calls.jl")
include("idioms.jl")
include("server.jl")
include("members.jl")

Base.generating_output() && rehearse()

end
