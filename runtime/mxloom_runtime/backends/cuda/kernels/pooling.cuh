/* Maxima and averages of windows. */

/* How many of a window's elements along one axis an average is over. */
DEVICE Real counted(Axis axis, Index step, Index counts_padding)
{
    const Index first = step * axis.stride - axis.pad, margin = counts_padding ? axis.pad : 0;
    const Index end = first + axis.kernel < axis.size + margin ? first + axis.kernel : axis.size + margin;
    const Index count = end - (first > -margin ? first : -margin);
    return (Real)(count > 0 ? count : 0);
}

KERNEL(pool)
{
    const Axis rows = args.window.y, columns = args.window.x;
    const Index averages = args.averages;
    EACH_ELEMENT(at, args.planes * rows.steps * columns.steps) {
        Index number = at;
        const Index x = split_off(&number, columns.steps), y = split_off(&number, rows.steps);
        const Stored *plane = args.data + number * rows.size * columns.size;
        Real result = averages ? 0 : -UNBOUNDED;
        for (Index i = 0; i < rows.kernel; i++)
            for (Index j = 0; j < columns.kernel; j++) {
                const Real value = met_by(plane, rows, columns, y, x, i, j, averages ? 0 : -UNBOUNDED);
                result = averages ? result + value : maximum(result, value);
            }
        const Real count = counted(rows, y, args.counts_padding) * counted(columns, x, args.counts_padding);
        args.output[at] = STORED(averages ? result / count : result);
    }
}

/* Of equal maxima, the first gets the gradient. */
DEVICE int is_first(const Stored *plane, Axis rows, Axis columns, Index y, Index x, Index tap, Real value)
{
    for (Index earlier = 0; earlier < tap; earlier++) {
        const Index i = earlier / columns.kernel, j = earlier % columns.kernel;
        if (met_by(plane, rows, columns, y, x, i, j, -UNBOUNDED) == value)
            return 0;
    }
    return 1;
}

KERNEL(pool_backward)
{
    const Axis rows = args.window.y, columns = args.window.x;
    const Index averages = args.averages;
    EACH_ELEMENT(at, args.planes * rows.size * columns.size) {
        Index number = at;
        const Index column = split_off(&number, columns.size), row = split_off(&number, rows.size);
        const Stored *plane = args.data + number * rows.size * columns.size;
        const Real value = LOAD(args.data[at]);
        Real total = 0;
        const Index left = first_step_over(columns, column), right = end_of_steps_over(columns, column);
        for (Index y = first_step_over(rows, row); y < end_of_steps_over(rows, row); y++) {
            for (Index x = left; x < right; x++) {
                const Index i = row + rows.pad - y * rows.stride;
                const Index j = column + columns.pad - x * columns.stride;
                const Index window = (number * rows.steps + y) * columns.steps + x;
                if (averages)
                    total += LOAD(args.gradient[window]) /
                             (counted(rows, y, args.counts_padding) * counted(columns, x, args.counts_padding));
                else if (value == LOAD(args.output[window]) &&
                         is_first(plane, rows, columns, y, x, i * columns.kernel + j, value))
                    total += LOAD(args.gradient[window]);
            }
        }
        args.result[at] = STORED(total);
    }
}
