# Adopts the user's locale, then sends numbers through a graph that is saved as the argument.
using MXLoom

const LC_ALL = 6
@ccall setlocale(LC_ALL::Cint, ""::Cstring)::Cstring
save(Sym.leaky_relu(Sym.var("x") .- 127.5; slope=0.75), ARGS[1])
y = only(evaluate(Sym.load(ARGS[1]); x=ND.array([0.5])))
@ccall printf("%g\n"::Cstring; only(y)::Cdouble)::Cint
