julia-axis-reversed:
  title: An axis is counted from the wrong end
  file: src/abi/crossings.jl
  find: return -signed(value)
  replace: return signed(value) - 1

julia-shape-not-reversed:
  title: A shape argument crosses in column-major order
  file: src/abi/crossings.jl
  find: 'return kind isa PerAxis ? reverse!(items) : items'
  replace: return items

julia-index-off-by-one:
  title: A one-based position crosses unchanged
  file: src/abi/crossings.jl
  find: 'return value > 0 ? value - 1 : value'
  replace: return value
