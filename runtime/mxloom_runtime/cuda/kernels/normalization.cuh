/* Sums and normalization over data that is laid out as (outer, channels, inner), which are the
   first three sizes. */

/* The sum over one channel of x - center, times y - y_center if there is a y. */
DEVICE Real channel_sum(const Index *sizes, Index channel, const Stored *x, Real center,
                        const Stored *y, Real y_center)
{
    const Index inner = sizes[2];
    Real total = 0;
    EACH_IN_ROW(number, sizes[0] * inner) {
        const Index at = (number / inner * sizes[1] + channel) * inner + number % inner;
        const Real term = LOAD(x[at]) - center;
        total += y ? term * (LOAD(y[at]) - y_center) : term;
    }
    return block_sum(total);
}

/* arrays: sums, data. reals: a divisor. */
KERNEL(sum_channels)
{
    EACH_ROW(channel, c.sizes[1]) {
        const Real total = channel_sum(c.sizes, channel, c.arrays[1], 0, 0, 0);
        if (threadIdx.x == 0)
            c.arrays[0][channel] = STORED(total / (Real)c.reals[0]);
    }
}

/* arrays: mean, variance, data, moving mean, moving variance. reals: momentum. */
KERNEL(batch_statistics)
{
    const Stored *data = c.arrays[2];
    const Real count = (Real)(c.sizes[0] * c.sizes[2]);
    const Real kept = (Real)c.reals[0], taken = (Real)(1 - c.reals[0]);
    EACH_ROW(i, c.sizes[1]) {
        const Real mean = channel_sum(c.sizes, i, data, 0, 0, 0) / count;
        const Real variance = channel_sum(c.sizes, i, data, mean, data, mean) / count;
        if (threadIdx.x == 0) {
            c.arrays[0][i] = STORED(mean);
            c.arrays[1][i] = STORED(variance);
            c.arrays[3][i] = STORED(kept * LOAD(c.arrays[3][i]) + taken * mean);
            c.arrays[4][i] = STORED(kept * LOAD(c.arrays[4][i]) + taken * variance);
        }
    }
}

/* arrays: scale, shift, inverse deviation, mean, variance, gamma or null, beta, and a bias or null
   that the data still lacks. sizes: channels. reals: eps. */
KERNEL(fold_normalization)
{
    Stored *const *a = c.arrays;
    EACH_ELEMENT(i, c.sizes[0]) {
        const Real inverse = 1 / sqrt(LOAD(a[4][i]) + (Real)c.reals[0]);
        const Real scale = a[5] ? LOAD(a[5][i]) * inverse : inverse;
        const Real bias = a[7] ? LOAD(a[7][i]) : 0;
        a[0][i] = STORED(scale);
        a[1][i] = STORED(LOAD(a[6][i]) + (bias - LOAD(a[3][i])) * scale);
        a[2][i] = STORED(inverse);
    }
}

/* arrays: output, data, mean, scale, beta. The fourth size is the activation. */
KERNEL(scale_channels)
{
    Stored *const *a = c.arrays;
    EACH_ELEMENT(at, c.sizes[0] * c.sizes[1] * c.sizes[2]) {
        const Index i = at / c.sizes[2] % c.sizes[1];
        const Real scaled = (LOAD(a[1][at]) - LOAD(a[2][i])) * LOAD(a[3][i]) + LOAD(a[4][i]);
        a[0][at] = STORED(activated(scaled, c.sizes[3]));
    }
}

/* arrays: the gradients of the data, gamma and beta, each of which may be null; the head gradient,
   data, mean, inverse deviation, scale. The last sizes say whether the statistics are the batch's,
   and whether gamma is fixed. */
KERNEL(batch_norm_backward)
{
    Stored *const *a = c.arrays;
    const Index inner = c.sizes[2], count = c.sizes[0] * inner;
    EACH_ROW(i, c.sizes[1]) {
        const Real mean = LOAD(a[5][i]), inverse = LOAD(a[6][i]), scale = LOAD(a[7][i]);
        const Real of_gamma = channel_sum(c.sizes, i, a[3], 0, a[4], mean) * inverse;
        const Real of_beta = channel_sum(c.sizes, i, a[3], 0, 0, 0);
        if (threadIdx.x == 0 && a[1])
            a[1][i] = STORED(c.sizes[4] ? 0 : of_gamma);
        if (threadIdx.x == 0 && a[2])
            a[2][i] = STORED(of_beta);
        EACH_IN_ROW(number, a[0] ? count : 0) {
            const Index at = (number / inner * c.sizes[1] + i) * inner + number % inner;
            Real head = LOAD(a[3][at]);
            if (c.sizes[3])
                head -= ((LOAD(a[4][at]) - mean) * inverse * of_gamma + of_beta) / (Real)count;
            a[0][at] = STORED(head * scale);
        }
    }
}
