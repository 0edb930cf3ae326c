
# Julia sees the runtime's bytes with the dimensions reversed, so nothing has to be rearranged.

to_row_major(array::Array) = array
from_row_major(array::Array) = array
in_other_order!(per_axis::Vector) = reverse!(per_axis)

axis_to_wire(dimension::Integer) = -dimension
axis_to_wire(dimension::FromLast) = dimension.offset
axis_from_wire(axis::Int) = axis < 0 ? -axis : FromLast(axis)
