/* Maxima and averages of windows. After the window's sizes come the number of planes, and whether
   to average. An averaged window never meets the padding. */

/* arrays: output, data. */
KERNEL(pool)
{
    const Axis rows = axis_of(c.sizes), columns = axis_of(c.sizes + 6);
    const Index averages = c.sizes[13];
    EACH_ELEMENT(at, c.sizes[12] * rows.steps * columns.steps) {
        Index number = at;
        const Index x = split_off(&number, columns.steps), y = split_off(&number, rows.steps);
        const Stored *plane = c.arrays[1] + number * rows.size * columns.size;
        Real result = averages ? 0 : -UNBOUNDED;
        for (Index i = 0; i < rows.taps; i++)
            for (Index j = 0; j < columns.taps; j++) {
                const Real value = met_by(plane, rows, columns, y, x, i, j, -UNBOUNDED);
                result = averages ? result + value : maximum(result, value);
            }
        c.arrays[0][at] = STORED(averages ? result / (Real)(rows.taps * columns.taps) : result);
    }
}

/* Of equal maxima, the first gets the gradient. */
DEVICE int is_first(const Stored *plane, Axis rows, Axis columns, Index y, Index x, Index tap, Real value)
{
    for (Index earlier = 0; earlier < tap; earlier++) {
        const Index i = earlier / columns.taps, j = earlier % columns.taps;
        if (met_by(plane, rows, columns, y, x, i, j, -UNBOUNDED) == value)
            return 0;
    }
    return 1;
}

/* arrays: result, head gradient, data, output. */
KERNEL(pool_backward)
{
    const Axis rows = axis_of(c.sizes), columns = axis_of(c.sizes + 6);
    const Index averages = c.sizes[13];
    EACH_ELEMENT(at, c.sizes[12] * rows.size * columns.size) {
        Index number = at;
        const Index column = split_off(&number, columns.size), row = split_off(&number, rows.size);
        const Stored *plane = c.arrays[2] + number * rows.size * columns.size;
        const Real value = LOAD(c.arrays[2][at]);
        Real total = 0;
        const Index left = first_step_over(columns, column), right = end_of_steps_over(columns, column);
        for (Index y = first_step_over(rows, row); y < end_of_steps_over(rows, row); y++) {
            for (Index x = left; x < right; x++) {
                const Index i = row + rows.pad - y * rows.stride;
                const Index j = column + columns.pad - x * columns.stride;
                const Index window = (number * rows.steps + y) * columns.steps + x;
                if (averages || (value == LOAD(c.arrays[3][window]) &&
                                 is_first(plane, rows, columns, y, x, i * columns.taps + j, value)))
                    total += LOAD(c.arrays[1][window]);
            }
        }
        c.arrays[0][at] = STORED(averages ? total / (Real)(rows.taps * columns.taps) : total);
    }
}
