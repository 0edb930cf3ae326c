julia-axis-reversed:
  title: An axis is counted from the wrong end
  file: src/abi/axes.jl
  find: axis_to_wire(dimension::Integer) = -dimension
  replace: axis_to_wire(dimension::Integer) = dimension - 1

julia-shape-not-reversed:
  title: A shape argument crosses in column-major order
  file: src/abi/axes.jl
  find: = reverse!(per_axis)
  replace: = per_axis

julia-index-off-by-one:
  title: A one-based position crosses unchanged
  file: src/abi/crossings.jl
  find: 'return value > 0 ? value - 1 : value'
  replace: return value
