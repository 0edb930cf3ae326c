/* Sums and normalization over data that is laid out as (outer, channels, inner). */

KERNEL(channel_moments)
{
    const Index channels = args.layout.channels, inner = args.layout.inner, parts = args.parts;
    const Stored *x = args.x, *y = args.y;
    double *moments = args.moments;
    EACH_ROW(block, channels * parts) {
        const Index channel = block / parts;
        const double center = args.shifted ? LOAD(x[channel * inner]) : 0;
        const double y_center = args.y_means ? args.y_means[channel] : center;
        double first = 0, second = 0;
        for (Index number = block % parts * blockDim.x + threadIdx.x; number < args.layout.outer * inner;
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

DEVICE double moment_of(const double *moments, Index parts, Index channel, int which)
{
    double total = 0;
    for (Index part = 0; part < parts; part++)
        total += moments[2 * (channel * parts + part) + which];
    return total;
}

KERNEL(total_channels)
{
    EACH_ELEMENT(i, args.channels)
        args.sums[i] = STORED((Real)(moment_of(args.moments, args.parts, i, 0) / args.divisor));
}

KERNEL(total_statistics)
{
    const double count = (double)(args.layout.outer * args.layout.inner);
    const Real kept = (Real)args.momentum, taken = (Real)(1 - args.momentum);
    EACH_ELEMENT(i, args.layout.channels) {
        const double shift = moment_of(args.moments, args.parts, i, 0) / count;
        const double variance = moment_of(args.moments, args.parts, i, 1) / count - shift * shift;
        const Real mean = (Real)(LOAD(args.data[i * args.layout.inner]) + shift);
        args.mean[i] = mean;
        args.inverse[i] = (Real)(1 / sqrt(variance + args.eps));
        args.moving_mean[i] = kept * args.moving_mean[i] + taken * mean;
        args.moving_variance[i] = kept * args.moving_variance[i] + taken * (Real)variance;
    }
}

KERNEL(fold_normalization)
{
    EACH_ELEMENT(i, args.channels) {
        if (args.variance)
            args.inverse[i] = 1 / sqrt(args.variance[i] + (Real)args.eps);
        const Real scale = args.gamma ? args.gamma[i] * args.inverse[i] : args.inverse[i];
        args.scale[i] = scale;
        args.shift[i] = args.beta[i] + ((args.bias ? args.bias[i] : 0) - args.mean[i]) * scale;
    }
}

KERNEL(scale_channels)
{
    EACH_ELEMENT(at, args.layout.outer * args.layout.channels * args.layout.inner) {
        const Index i = at / args.layout.inner % args.layout.channels;
        const Real scaled = (LOAD(args.data[at]) - args.mean[i]) * args.scale[i] + args.beta[i];
        args.output[at] = STORED(activated(scaled, args.activation));
    }
}

KERNEL(total_gradients)
{
    const double count = (double)(args.layout.outer * args.layout.inner);
    EACH_ELEMENT(i, args.layout.channels) {
        const double of_beta = moment_of(args.moments, args.parts, i, 0);
        const double of_gamma = moment_of(args.moments, args.parts, i, 1) * args.inverse[i];
        args.means[2 * i] = (Real)(of_gamma / count);
        args.means[2 * i + 1] = (Real)(of_beta / count);
        if (args.of_gamma)
            args.of_gamma[i] = args.fix_gamma ? 0 : (Real)of_gamma;
        if (args.of_beta)
            args.of_beta[i] = (Real)of_beta;
    }
}

KERNEL(scale_channels_backward)
{
    EACH_ELEMENT(at, args.layout.outer * args.layout.channels * args.layout.inner) {
        const Index i = at / args.layout.inner % args.layout.channels;
        Real head = LOAD(args.gradient[at]);
        if (args.means) {
            const Real normalized = (LOAD(args.data[at]) - args.mean[i]) * args.inverse[i];
            head -= normalized * args.means[2 * i] + args.means[2 * i + 1];
        }
        args.result[at] = STORED(head * args.scale[i]);
    }
}

KERNEL(move_statistics)
{
    const Real kept = (Real)args.momentum, taken = (Real)(1 - args.momentum);
    EACH_ELEMENT(i, args.channels) {
        const double inverse = args.inverse[i];
        const Real variance = maximum((Real)(1 / (inverse * inverse) - args.eps), 0);
        args.moving_mean[i] = kept * args.moving_mean[i] + taken * args.mean[i];
        args.moving_variance[i] = kept * args.moving_variance[i] + taken * variance;
    }
}
