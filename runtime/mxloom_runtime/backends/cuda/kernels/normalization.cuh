/* Sums and normalization over data that is laid out as (outer, channels, inner), which are the
   first three sizes. What there is one of for each channel holds Real, whatever the data holds.

   Several blocks share a channel, and the fourth size says how many. Each leaves two moments in
   double, which a second kernel adds up in a fixed order. */

#define REALS(position) ((Real *)c.arrays[position])

/* The sums of x - center and of (x - center)(y - y_center), where a center is that channel's mean
   if there is one. arrays: x, moments, y or null, y's means or null. The fifth size says whether
   both centers are the channel's first element instead, which keeps a variance from cancelling. */
KERNEL(channel_moments)
{
    const Index channels = c.sizes[1], inner = c.sizes[2], parts = c.sizes[3];
    const Stored *x = c.arrays[0], *y = c.arrays[2];
    double *moments = (double *)c.arrays[1];
    EACH_ROW(block, channels * parts) {
        const Index channel = block / parts;
        const double center = c.sizes[4] ? LOAD(x[channel * inner]) : 0;
        const double y_center = c.arrays[3] ? REALS(3)[channel] : center;
        double first = 0, second = 0;
        for (Index number = block % parts * blockDim.x + threadIdx.x; number < c.sizes[0] * inner;
             number += parts * blockDim.x) {
            const Index sample = number / inner;
            const Index at = number + (sample * (channels - 1) + channel) * inner;
            const double term = LOAD(x[at]) - center;
            first += term;
            if (y)
                second += term * (LOAD(y[at]) - y_center);
        }
        first = block_sum(first);
        second = y ? block_sum(second) : 0;
        if (threadIdx.x == 0) {
            moments[2 * block] = first;
            moments[2 * block + 1] = second;
        }
    }
}

DEVICE double moment_of(const Command *c, Index channel, int which)
{
    double total = 0;
    for (Index part = 0; part < c->sizes[3]; part++)
        total += ((const double *)c->arrays[1])[2 * (channel * c->sizes[3] + part) + which];
    return total;
}

/* arrays: sums, moments. reals: a divisor. */
KERNEL(total_channels)
{
    EACH_ELEMENT(i, c.sizes[1])
        c.arrays[0][i] = STORED((Real)(moment_of(&c, i, 0) / c.reals[0]));
}

/* arrays: data, moments, mean, inverse deviation, moving mean, moving variance.
   reals: momentum, eps. */
KERNEL(total_statistics)
{
    const double count = (double)(c.sizes[0] * c.sizes[2]);
    const Real kept = (Real)c.reals[0], taken = (Real)(1 - c.reals[0]);
    EACH_ELEMENT(i, c.sizes[1]) {
        const double shift = moment_of(&c, i, 0) / count;
        const double variance = moment_of(&c, i, 1) / count - shift * shift;
        const Real mean = (Real)(LOAD(c.arrays[0][i * c.sizes[2]]) + shift);
        REALS(2)[i] = mean;
        REALS(3)[i] = (Real)(1 / sqrt(variance + c.reals[1]));
        REALS(4)[i] = kept * REALS(4)[i] + taken * mean;
        REALS(5)[i] = kept * REALS(5)[i] + taken * (Real)variance;
    }
}

/* arrays: scale, shift, inverse deviation, mean, variance, gamma or null, beta, and a bias or null
   that the data still lacks. Without a variance, the inverse deviation is an input.
   sizes: channels. reals: eps. */
KERNEL(fold_normalization)
{
    EACH_ELEMENT(i, c.sizes[0]) {
        if (c.arrays[4])
            REALS(2)[i] = 1 / sqrt(REALS(4)[i] + (Real)c.reals[0]);
        const Real scale = c.arrays[5] ? REALS(5)[i] * REALS(2)[i] : REALS(2)[i];
        REALS(0)[i] = scale;
        REALS(1)[i] = REALS(6)[i] + ((c.arrays[7] ? REALS(7)[i] : 0) - REALS(3)[i]) * scale;
    }
}

/* arrays: output, data, mean, scale, beta. The fourth size is the activation. */
KERNEL(scale_channels)
{
    EACH_ELEMENT(at, c.sizes[0] * c.sizes[1] * c.sizes[2]) {
        const Index i = at / c.sizes[2] % c.sizes[1];
        const Real scaled = (LOAD(c.arrays[1][at]) - REALS(2)[i]) * REALS(3)[i] + REALS(4)[i];
        c.arrays[0][at] = STORED(activated(scaled, c.sizes[3]));
    }
}

/* arrays: two means for each channel, moments, inverse deviation, and the gradients of gamma and
   beta, which may be null. The fifth size says whether gamma is fixed. */
KERNEL(total_gradients)
{
    const double count = (double)(c.sizes[0] * c.sizes[2]);
    EACH_ELEMENT(i, c.sizes[1]) {
        const double of_beta = moment_of(&c, i, 0), of_gamma = moment_of(&c, i, 1) * REALS(2)[i];
        REALS(0)[2 * i] = (Real)(of_gamma / count);
        REALS(0)[2 * i + 1] = (Real)(of_beta / count);
        if (c.arrays[3])
            REALS(3)[i] = c.sizes[4] ? 0 : (Real)of_gamma;
        if (c.arrays[4])
            REALS(4)[i] = (Real)of_beta;
    }
}

/* arrays: the data's gradient, the head gradient, data, mean, inverse deviation, scale, and the
   means of total_gradients, or null if the statistics are not the batch's. */
KERNEL(scale_channels_backward)
{
    EACH_ELEMENT(at, c.sizes[0] * c.sizes[1] * c.sizes[2]) {
        const Index i = at / c.sizes[2] % c.sizes[1];
        Real head = LOAD(c.arrays[1][at]);
        if (c.arrays[6]) {
            const Real normalized = (LOAD(c.arrays[2][at]) - REALS(3)[i]) * REALS(4)[i];
            head -= normalized * REALS(6)[2 * i] + REALS(6)[2 * i + 1];
        }
        c.arrays[0][at] = STORED(head * REALS(5)[i]);
    }
}
