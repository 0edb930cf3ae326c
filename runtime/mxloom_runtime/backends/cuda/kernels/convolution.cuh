/* The kernels before and after a convolution's matrix multiplications. The im2col matrix has a row
   for each channel and tap, the result a row for each filter, and both a column for each sample and
   output position. */

KERNEL(unfold)
{
    const Axis rows = args.window.y, columns = args.window.x;
    const Index samples = args.samples, channels = args.channels;
    EACH_ELEMENT(at, channels * samples * rows.steps * columns.steps) {
        Index channel = at;
        const Index x = split_off(&channel, columns.steps), y = split_off(&channel, rows.steps);
        const Index sample = split_off(&channel, samples), width = samples * rows.steps * columns.steps;
        const Stored *plane = args.data + (sample * channels + channel) * rows.size * columns.size;
        Index target = at + channel * (rows.kernel * columns.kernel - 1) * width;
        for (Index i = 0; i < rows.kernel; i++)
            for (Index j = 0; j < columns.kernel; j++, target += width)
                args.unfolded[target] = STORED(met_by(plane, rows, columns, y, x, i, j, 0));
    }
}

KERNEL(fold)
{
    const Axis rows = args.window.y, columns = args.window.x;
    const Index samples = args.samples, channels = args.channels;
    EACH_ELEMENT(at, samples * channels * rows.size * columns.size) {
        Index sample = at;
        const Index column = split_off(&sample, columns.size), row = split_off(&sample, rows.size);
        const Index channel = split_off(&sample, channels);
        Real total = 0;
        for (Index i = 0; i < rows.kernel; i++) {
            const Index y = step_of(rows, row, i);
            for (Index j = 0; y >= 0 && j < columns.kernel; j++) {
                const Index x = step_of(columns, column, j);
                const Index line = (channel * rows.kernel + i) * columns.kernel + j;
                if (x >= 0)
                    total += LOAD(args.unfolded[((line * samples + sample) * rows.steps + y) * columns.steps + x]);
            }
        }
        args.data[at] = STORED(total);
    }
}

DEVICE Stored with_epilogue(Stored sum, const Stored *scale, const Stored *shift, Index channel,
                            const Stored *added, Index activation)
{
    Real value = LOAD(sum);
    if (scale)
        value *= LOAD(scale[channel]);
    if (shift)
        value += LOAD(shift[channel]);
    if (added)
        value += LOAD(*added);
    return STORED(activated(value, activation));
}

KERNEL(exchange_axes)
{
    const Layout layout = args.layout;
    EACH_ELEMENT(at, layout.outer * layout.channels * layout.inner) {
        Index outer = at;
        const Index inner = split_off(&outer, layout.inner), channel = split_off(&outer, layout.channels);
        const Stored sum = args.data[(channel * layout.outer + outer) * layout.inner + inner];
        const Stored *added = args.added ? args.added + at : 0;
        args.output[at] = with_epilogue(sum, args.scale, args.shift, channel, added, args.activation);
    }
}

KERNEL(finish_convolution)
{
    const Layout layout = args.layout;
    EACH_ROW(row, layout.outer * layout.channels) {
        const Index channel = row % layout.channels;
        EACH_IN_ROW(inner, layout.inner) {
            const Index at = row * layout.inner + inner;
            const Stored *added = args.added ? args.added + at : 0;
            args.output[at] = with_epilogue(args.output[at], args.scale, args.shift, channel, added, args.activation);
        }
    }
}
