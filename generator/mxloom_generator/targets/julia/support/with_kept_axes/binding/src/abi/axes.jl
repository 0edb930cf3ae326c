
# Julia sees the axes in the runtime's order, so elements are rearranged on their way.

to_row_major(array::Array) = ndims(array) < 2 ? array : permutedims(array, ndims(array):-1:1)
from_row_major(array::Array) = to_row_major(array)
in_other_order!(per_axis::Vector) = per_axis

axis_to_wire(dimension::Integer) = dimension - 1
axis_to_wire(dimension::FromLast) = -1 - dimension.offset
axis_from_wire(axis::Int) = axis < 0 ? FromLast(-1 - axis) : axis + 1
