/* Sliding windows over 2-D planes. A tap is one element of the window, and a step one output
   position. */

/* The input position that a tap reads at a step, or -1 in the padding. */
DEVICE Index place_of(Axis axis, Index step, Index tap)
{
    const Index place = step * axis.stride + tap * axis.dilate - axis.pad;
    return place >= 0 && place < axis.size ? place : -1;
}

/* The step at which a tap reads an input position, or -1 if it never does. */
DEVICE Index step_of(Axis axis, Index place, Index tap)
{
    const Index start = place + axis.pad - tap * axis.dilate;
    if (start < 0 || start % axis.stride)
        return -1;
    return start / axis.stride < axis.steps ? start / axis.stride : -1;
}

/* The half-open range of steps whose undilated window covers an input position. */
DEVICE Index first_step_over(Axis axis, Index place)
{
    const Index reach = place + axis.pad - axis.kernel;
    return reach < 0 ? 0 : reach / axis.stride + 1;
}

DEVICE Index end_of_steps_over(Axis axis, Index place)
{
    const Index end = (place + axis.pad) / axis.stride + 1;
    return end < axis.steps ? end : axis.steps;
}

/* Splits the innermost coordinate off a flat index. */
DEVICE Index split_off(Index *position, Index size)
{
    const Index coordinate = *position % size;
    *position /= size;
    return coordinate;
}

DEVICE Real met_by(const Stored *plane, Axis rows, Axis columns, Index y, Index x, Index i, Index j,
                   Real padding)
{
    const Index row = place_of(rows, y, i), column = place_of(columns, x, j);
    return row < 0 || column < 0 ? padding : LOAD(plane[row * columns.size + column]);
}
