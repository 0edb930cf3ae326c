# What users write in a language's own syntax. A form has a list of signatures, which name the types
# of its operands, and an expression for each language that has it. Its result is of the type of its
# first object, unless `returns` says otherwise. Positions are zero-based, and matrices row-major.

add:
  takes: &two
    - {a: NDArray, b: NDArray}
    - {a: NDArray, b: int}
    - {a: int, b: NDArray}
    - {a: NDArray, b: float}
    - {a: float, b: NDArray}
    - {a: Symbol, b: Symbol}
    - {a: Symbol, b: int}
    - {a: int, b: Symbol}
    - {a: Symbol, b: float}
    - {a: float, b: Symbol}
  in: {python: <a> + <b>, perl: <a> + <b>, csharp: <a> + <b>, haskell: <a> .+ <b>, julia: <a> .+ <b>}
subtract:
  takes: *two
  in: {python: '<a> - <b>', perl: '<a> - <b>', csharp: '<a> - <b>', haskell: '<a> .- <b>', julia: '<a> .- <b>'}
multiply:
  takes: *two
  in: {python: '<a> * <b>', perl: '<a> * <b>', csharp: '<a> * <b>', haskell: '<a> .* <b>', julia: '<a> .* <b>'}
divide:
  takes: *two
  in: {python: '<a> / <b>', perl: '<a> / <b>', csharp: '<a> / <b>', haskell: '<a> ./ <b>', julia: '<a> ./ <b>'}
modulo:
  takes: *two
  in: {python: '<a> % <b>', perl: '<a> % <b>', csharp: '<a> % <b>', haskell: '<a> .% <b>', julia: 'mod.(<a>, <b>)'}
power:
  takes: *two
  in: {python: '<a> ** <b>', perl: '<a> ** <b>', haskell: '<a> .** <b>', julia: '<a> .^ <b>'}
greater:
  takes: *two
  in: {python: '<a> > <b>', perl: '<a> > <b>', csharp: '<a> > <b>', haskell: '<a> .> <b>', julia: '<a> .> <b>'}
greater_equal:
  takes: *two
  in: {python: '<a> >= <b>', perl: '<a> >= <b>', csharp: '<a> >= <b>', haskell: '<a> .>= <b>', julia: '<a> .>= <b>'}
lesser:
  takes: *two
  in: {python: '<a> < <b>', perl: '<a> < <b>', csharp: '<a> < <b>', haskell: '<a> .< <b>', julia: '<a> .< <b>'}
lesser_equal:
  takes: *two
  in: {python: '<a> <= <b>', perl: '<a> <= <b>', csharp: '<a> <= <b>', haskell: '<a> .<= <b>', julia: '<a> .<= <b>'}
equal:
  takes: *two
  in: {python: '<a> == <b>', perl: '<a> == <b>', haskell: '<a> .== <b>', julia: '<a> .== <b>'}
not_equal:
  takes: *two
  in: {python: '<a> != <b>', perl: '<a> != <b>', haskell: '<a> ./= <b>', julia: '<a> .!= <b>'}
equal_to:
  takes: &object_first [{a: NDArray, b: NDArray}, {a: NDArray, b: float}, {a: Symbol, b: Symbol}, {a: Symbol, b: float}]
  in: {csharp: '<a>.EqualTo(<b>)'}
not_equal_to:
  takes: *object_first
  in: {csharp: '<a>.NotEqualTo(<b>)'}
maximum:
  takes: *object_first
  in: {julia: 'max.(<a>, <b>)'}
minimum:
  takes: *object_first
  in: {julia: 'min.(<a>, <b>)'}

add_in_place:
  takes: &array_first [{a: NDArray, b: NDArray}, {a: NDArray, b: int}, {a: NDArray, b: float}]
  returns: nothing
  in: {python: '<a> += <b>', perl: '<a> += <b>', csharp: '<a>.AddInPlace(<b>)', haskell: '<a> += <b>', julia: '<a> .+= <b>'}
subtract_in_place:
  takes: *array_first
  returns: nothing
  in: {python: '<a> -= <b>', perl: '<a> -= <b>', csharp: '<a>.SubtractInPlace(<b>)', haskell: '<a> -= <b>', julia: '<a> .-= <b>'}
multiply_in_place:
  takes: *array_first
  returns: nothing
  in: {python: '<a> *= <b>', perl: '<a> *= <b>', csharp: '<a>.MultiplyInPlace(<b>)', haskell: '<a> *= <b>', julia: '<a> .*= <b>'}
divide_in_place:
  takes: *array_first
  returns: nothing
  in: {python: '<a> /= <b>', perl: '<a> /= <b>', csharp: '<a>.DivideInPlace(<b>)', haskell: '<a> //= <b>', julia: '<a> ./= <b>'}
modulo_in_place:
  takes: *array_first
  returns: nothing
  in: {python: '<a> %= <b>', perl: '<a> %= <b>', haskell: '<a> %= <b>', julia: '<a> .= mod.(<a>, <b>)'}
power_in_place:
  takes: *array_first
  returns: nothing
  in: {python: '<a> **= <b>', perl: '<a> **= <b>', haskell: '<a> **= <b>', julia: '<a> .^= <b>'}

negative:
  takes: &one [{a: NDArray}, {a: Symbol}]
  in: {python: '-<a>', perl: '-<a>', csharp: '-<a>', julia: '-<a>'}
abs:
  takes: *one
  in: {python: 'abs(<a>)', perl: 'abs <a>', julia: 'abs.(<a>)'}
sqrt:
  takes: *one
  in: {perl: 'sqrt <a>', julia: 'sqrt.(<a>)'}
exp:
  takes: *one
  in: {perl: 'exp <a>', julia: 'exp.(<a>)'}
log:
  takes: *one
  in: {perl: 'log <a>', julia: 'log.(<a>)'}
sin:
  takes: *one
  in: {perl: 'sin <a>', julia: 'sin.(<a>)'}
cos:
  takes: *one
  in: {perl: 'cos <a>', julia: 'cos.(<a>)'}
transposed:
  takes: &array [{a: NDArray}]
  in: {python: '<a>.T', julia: 'permutedims(<a>)'}
column_sums:
  takes: *array
  in: {julia: 'sum(<a>; dims=2)'}
row_maxima:
  takes: *array
  in: {julia: 'maximum(<a>; dims=1)'}
total:
  takes: *array
  returns: float
  in: {julia: 'Float64(sum(<a>))'}
product_with_transposed:
  takes: &arrays [{a: NDArray, b: NDArray}]
  in: {julia: 'permutedims(<b>) * <a>'}
stacked:
  takes: *arrays
  in: {julia: 'hcat(<a>, <b>)'}

row:
  takes: &position [{a: NDArray, i: int}]
  in: {python: '<a>[<i>]', perl: '<a>->at(<i>)', csharp: '<a>[<i>]', haskell: 'NDArray.getAt <a> [<i>]', julia: '<a>[:, <i> + 1]'}
row_from_end:
  takes: *position
  in:
    python: '<a>[-<i>]'
    perl: '<a>->at( -<i> )'
    csharp: '<a>[^(int)<i>]'
    haskell: 'NDArray.getAt <a> [negate <i>]'
    julia: '<a>[:, end + 1 - <i>]'
rows:
  takes: &range [{a: NDArray, start: int, stop: int}]
  in:
    python: '<a>[<start>:<stop>]'
    perl: '<a>->slice( [ <start>, <stop> - 1 ] )'
    csharp: '<a>[(int)<start>..(int)<stop>]'
    haskell: 'NDArray.getAt <a> [NDArray.range <start> <stop>]'
    julia: '<a>[:, (<start> + 1):<stop>]'
columns:
  takes: *range
  in:
    python: '<a>[:, <start>:<stop>]'
    perl: "<a>->slice( 'X', [ <start>, <stop> - 1 ] )"
    csharp: '<a>[.., (int)<start>..(int)<stop>]'
    haskell: 'NDArray.getAt <a> [NDArray.whole, NDArray.range <start> <stop>]'
    julia: '<a>[(<start> + 1):<stop>, :]'
every_nth_column:
  takes: *position
  in:
    python: '<a>[:, ::<i>]'
    perl: "<a>->slice( 'X', [ 0, -1, <i> ] )"
    csharp: '<a>[.., new AxisRange(null, null, <i>)]'
    julia: '<a>[1:<i>:end, :]'
reversed_rows:
  takes: *array
  in: {python: '<a>[::-1]', perl: '<a>->slice( [ -1, 0, -1 ] )', julia: '<a>[:, end:-1:1]'}
listed_rows:
  takes: *arrays
  in: {python: '<a>[<b>]', csharp: '<a>[<b>]', haskell: 'NDArray.getAt <a> [<b>]', julia: '<a>[:, Array(<b>) .+ 1]'}
with_last_axis:
  takes: *array
  in: {python: '<a>[..., None]', csharp: '<a>[SubscriptMark.Ellipsis, SubscriptMark.NewAxis]'}
element:
  takes: [{a: NDArray, i: int, j: int}]
  returns: float
  in:
    python: 'float(<a>[<i>, <j>].asscalar())'
    perl: '<a>->at( <i>, <j> )->asscalar'
    csharp: '<a>[<i>, <j>].ToScalar()'
    haskell: 'NDArray.getAt <a> [NDArray.at <i>, NDArray.at <j>] >>= NDArray.toScalar'
    julia: 'Float64(<a>[<j> + 1, <i> + 1])'
fill_row:
  takes: [{a: NDArray, i: int, b: float}]
  returns: nothing
  in:
    python: '<a>[<i>] = <b>'
    perl: '<a>->at(<i>) .= <b>'
    csharp: '<a>.Set(<b>, <i>)'
    haskell: 'NDArray.setAt <a> [<i>] <b>'
    julia: '<a>[:, <i> + 1] .= <b>'
set_columns:
  takes: [{a: NDArray, start: int, stop: int, b: NDArray}]
  returns: nothing
  in:
    python: '<a>[:, <start>:<stop>] = <b>'
    perl: "<a>->slice( 'X', [ <start>, <stop> - 1 ] ) .= <b>"
    csharp: '<a>[.., (int)<start>..(int)<stop>] = <b>'
    haskell: 'NDArray.setAt <a> [NDArray.whole, NDArray.range <start> <stop>] <b>'
    julia: '<a>[(<start> + 1):<stop>, :] = <b>'
add_to_columns:
  takes: [{a: NDArray, start: int, stop: int, b: float}]
  returns: nothing
  in:
    python: '<a>[:, <start>:<stop>] += <b>'
    perl: "<a>->slice( 'X', [ <start>, <stop> - 1 ] ) += <b>"
    csharp: '<a>[.., (int)<start>..(int)<stop>] += <b>'
    julia: '<a>[(<start> + 1):<stop>, :] .+= <b>'

length:
  takes: *array
  returns: int
  in: {python: 'len(<a>)', perl: 'scalar @{ <a> }', julia: 'size(<a>, 2)'}
each_row:
  takes: *array
  returns: list<NDArray>
  in: {python: 'list(<a>)', perl: '[ @{ <a> } ]'}
each_output:
  takes: [{a: Symbol}]
  returns: list<Symbol>
  in: {python: 'list(<a>)', perl: '[ @{ <a> } ]'}
output:
  takes: [{a: Symbol, i: int}]
  in: {python: '<a>[<i>]', perl: '<a>->at(<i>)', csharp: '<a>[<i>]', julia: '<a>[<i> + 1]'}
each_batch:
  takes: [{a: DataIter}]
  returns: list<DataBatch>
  in:
    python: 'list(<a>)'
    perl: '[ @{ <a> } ]'
    csharp: '<a>.ToList()'
    haskell: 'DataIter.foldBatches <a> [] (\before batch -> pure (before ++ [batch]))'
    julia: 'collect(<a>)'
layer:
  takes: [{a: Sequential, i: int}, {a: HybridSequential, i: int}]
  returns: Block
  in: {python: '<a>[<i>]', perl: '<a>->[<i>]', csharp: '<a>[(int)<i>]', julia: '<a>[<i> + 1]'}
each_layer:
  takes: [{a: Sequential}, {a: HybridSequential}]
  returns: list<Block>
  in: {python: 'list(<a>)', perl: '[ @{ <a> } ]', csharp: '<a>.ToList()', julia: 'collect(<a>)'}
parameter:
  takes: [{a: ParameterDict, name: string}]
  returns: Parameter
  in: {python: '<a>[<name>]', csharp: '<a>[<name>]', julia: '<a>[<name>]'}
applied:
  takes: [{a: Block, b: NDArray}]
  returns: NDArray
  in: {python: '<a>(<b>)', perl: 'scalar <a>->(<b>)', julia: '<a>(<b>)'}

# The same matrix, laid out in the host's memory in another way.
from_other_order:
  takes: &host [{x: array}]
  returns: NDArray
  in:
    python: 'mx.nd.array(np.asfortranarray(<x>), dtype=<x>.dtype)'
    julia: 'MXLoom.NDArray(PermutedDimsArray(permutedims(<x>), (2, 1)))'
from_strided:
  takes: *host
  returns: NDArray
  in:
    python: 'mx.nd.array(np.repeat(<x>, 2, 1)[:, ::2], dtype=<x>.dtype)'
    julia: 'MXLoom.NDArray(view(repeat(<x>; inner=(2, 1)), 1:2:(2 * size(<x>, 1)), :))'
from_backwards:
  takes: *host
  returns: NDArray
  in:
    python: 'mx.nd.array(<x>[::-1].copy()[::-1], dtype=<x>.dtype)'
    julia: 'MXLoom.NDArray(view(reverse(<x>; dims=2), :, size(<x>, 2):-1:1))'
from_big_endian:
  takes: *host
  returns: NDArray
  in: {python: 'mx.nd.array(<x>.astype(<x>.dtype.newbyteorder(">")), dtype=<x>.dtype)'}
from_lists:
  takes: *host
  returns: NDArray
  in: {python: 'mx.nd.array(<x>.tolist(), dtype=<x>.dtype)', perl: 'mx->nd->array( <x>->aslist, dtype => <x>->dtype )'}
assign_other_order:
  takes: [{a: NDArray, x: array}]
  returns: nothing
  in: {python: '<a>[:] = np.asfortranarray(<x>)', julia: '<a> .= PermutedDimsArray(permutedims(<x>), (2, 1))'}
through_buffer:
  takes: *array
  in:
    csharp: 'NDArray.FromSpan<float>(<a>.ToArray<float>(), <a>.Shape)'
    haskell: 'NDArray.toArray <a> >>= NDArray.fromArray'
    julia: 'MXLoom.NDArray(Array(<a>))'
