/* What surrounds the matrix products of a convolution. The unfolded data has a row for each channel
   and tap, the product one for each filter, and both a column for each sample and step. */

/* arrays: unfolded, data. After the window's sizes come the samples and the channels. */
KERNEL(unfold)
{
    const Axis rows = axis_of(c.sizes), columns = axis_of(c.sizes + 6);
    const Index samples = c.sizes[12], channels = c.sizes[13];
    EACH_ELEMENT(at, channels * samples * rows.steps * columns.steps) {
        Index channel = at;
        const Index x = split_off(&channel, columns.steps), y = split_off(&channel, rows.steps);
        const Index sample = split_off(&channel, samples), width = samples * rows.steps * columns.steps;
        const Stored *plane = c.arrays[1] + (sample * channels + channel) * rows.size * columns.size;
        Index target = at + channel * (rows.taps * columns.taps - 1) * width;
        for (Index i = 0; i < rows.taps; i++)
            for (Index j = 0; j < columns.taps; j++, target += width)
                c.arrays[0][target] = STORED(met_by(plane, rows, columns, y, x, i, j, 0));
    }
}

/* Each element of the data gets the sum of its copies. arrays: data, unfolded. sizes: as above. */
KERNEL(fold)
{
    const Axis rows = axis_of(c.sizes), columns = axis_of(c.sizes + 6);
    const Index samples = c.sizes[12], channels = c.sizes[13];
    EACH_ELEMENT(at, samples * channels * rows.size * columns.size) {
        Index sample = at;
        const Index column = split_off(&sample, columns.size), row = split_off(&sample, rows.size);
        const Index channel = split_off(&sample, channels);
        Real total = 0;
        for (Index i = 0; i < rows.taps; i++) {
            const Index y = step_of(rows, row, i);
            for (Index j = 0; y >= 0 && j < columns.taps; j++) {
                const Index x = step_of(columns, column, j);
                const Index line = (channel * rows.taps + i) * columns.taps + j;
                if (x >= 0)
                    total += LOAD(c.arrays[1][((line * samples + sample) * rows.steps + y) * columns.steps + x]);
            }
        }
        c.arrays[0][at] = STORED(total);
    }
}

/* Exchanges the two outer axes. arrays: output, input, a scale and a shift for each place on the
   output's second axis, and an array to add; the last three may be null.
   sizes: the output's three, activation. */
KERNEL(exchange_axes)
{
    Stored *const *a = c.arrays;
    EACH_ELEMENT(at, c.sizes[0] * c.sizes[1] * c.sizes[2]) {
        Index first = at;
        const Index third = split_off(&first, c.sizes[2]), second = split_off(&first, c.sizes[1]);
        Real value = LOAD(a[1][(second * c.sizes[0] + first) * c.sizes[2] + third]);
        if (a[2])
            value *= LOAD(a[2][second]);
        if (a[3])
            value += LOAD(a[3][second]);
        if (a[4])
            value += LOAD(a[4][at]);
        a[0][at] = STORED(activated(value, c.sizes[3]));
    }
}
