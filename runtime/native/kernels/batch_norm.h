/* Batch normalization. Vectors run along the axes after the channels or, without any, along the channels. */
#ifndef BATCH_NORM_H
#define BATCH_NORM_H

#include "channel_sums.h"

#define EACH_OF_STRIP UNROLLED for (int64_t v = 0, at = first; v < STRIP_VECTORS; v++, at += LANES) if (at < end)

/* `channel_sum` for a strip of the channels, in data whose last axis they are. A null center is 0. */
INLINE void column_sums(double sums[STRIP], Layout layout, int64_t first, const float *x, const float *centers,
                        const float *y, const float *y_centers)
{
    const int64_t end = layout.channels;
    memset(sums, 0, STRIP * sizeof *sums);
    for (int64_t run = 0; run < layout.outer; run += RUN_TERMS) {
        vec parts[STRIP_VECTORS] = {0};
        for (int64_t start = run * end; start < least(run + RUN_TERMS, layout.outer) * end; start += end)
            EACH_OF_STRIP {
                const vec term = centers ? READ(x + start) - READ(centers) : READ(x + start);
                parts[v] += y ? term * (READ(y + start) - READ(y_centers)) : term;
            }
        float flat[STRIP];
        UNROLLED for (int v = 0; v < STRIP_VECTORS; v++)
            store(flat + v * LANES, parts[v]);
        for (int at = 0; at < STRIP; at++)
            sums[at] += flat[at];
    }
    for (int64_t i = first; i < least(first + STRIP, end); i++)
        if (!isfinite(sums[i - first])) /* A float may have overflowed where a double does not. */
            sums[i - first] = channel_sum(layout, i, x, centers ? centers[i] : 0, y, y ? y_centers[i] : 0);
}

/* Runs the first function over the channels, or the second over their strips. */
static void run_channels(const void *args, Layout layout, Range *channels, Range *columns)
{
    if (layout.inner > 1)
        run_ranges(args, channels, layout.channels, layout.outer * layout.inner);
    else
        run_ranges(args, columns, divide_up(layout.channels, STRIP), layout.outer * STRIP);
}

static void record_statistics(const batch_statistics_args *args, int64_t i, double variance)
{
    const float kept = (float)args->momentum, taken = (float)(1 - args->momentum);
    args->inverse[i] = (float)(1 / sqrt(variance + args->eps));
    args->moving_mean[i] = kept * args->moving_mean[i] + taken * args->mean[i];
    args->moving_variance[i] = kept * args->moving_variance[i] + taken * (float)variance;
}

static void measure_channels(const void *job, int64_t begin, int64_t end)
{
    const batch_statistics_args *args = job;
    const double count = (double)(args->layout.outer * args->layout.inner);
    for (int64_t i = begin; i < end; i++) {
        const float mean = args->mean[i] = (float)(channel_sum(args->layout, i, args->data, 0, NULL, 0) / count);
        record_statistics(args, i, channel_sum(args->layout, i, args->data, mean, args->data, mean) / count);
    }
}

static void measure_columns(const void *job, int64_t begin, int64_t end)
{
    const batch_statistics_args *args = job;
    double sums[STRIP], count = (double)args->layout.outer;
    for (int64_t first = begin * STRIP; first < end * STRIP; first += STRIP) {
        const int64_t last = least(first + STRIP, args->layout.channels);
        column_sums(sums, args->layout, first, args->data, NULL, NULL, NULL);
        for (int64_t i = first; i < last; i++)
            args->mean[i] = (float)(sums[i - first] / count);
        column_sums(sums, args->layout, first, args->data, args->mean, args->data, args->mean);
        for (int64_t i = first; i < last; i++)
            record_statistics(args, i, sums[i - first] / count);
    }
}

KERNEL(batch_statistics)
{
    run_channels(args, args->layout, measure_channels, measure_columns);
}

KERNEL(fold_normalization)
{
    const fold_normalization_args own = *args;
    for (int64_t at = 0, end = own.channels; at < end; at += LANES) {
        const vec inverse = own.variance ? 1 / vec_sqrt(READ(own.variance) + (float)own.eps) : READ(own.inverse);
        const vec scale = own.gamma ? READ(own.gamma) * inverse : inverse;
        if (own.variance)
            WRITE(own.inverse, inverse);
        WRITE(own.scale, scale);
        WRITE(own.shift, READ(own.beta) + ((own.bias ? READ(own.bias) : splat(0)) - READ(own.mean)) * scale);
    }
}

static void scale_some_rows(const void *job, int64_t first, int64_t last)
{
    const scale_channels_args *args = job;
    const int64_t channels = args->layout.channels, end = args->layout.inner;
    const Activation activation = args->activation;
    for (int64_t row = first, channel = first % channels; row < last; row++) {
        float *to = args->output + row * end;
        const float *from = args->data + row * end;
        vec mean = splat(args->mean[channel]), scale = splat(args->scale[channel]);
        vec beta = splat(args->beta[channel]);
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(to, activated(multiply_add(READ(from) - mean, scale, beta), activation));
        channel = channel + 1 < channels ? channel + 1 : 0;
    }
}

static void scale_some_samples(const void *job, int64_t first, int64_t last)
{
    const scale_channels_args own = *(const scale_channels_args *)job;
    for (int64_t end = own.layout.channels, start = first * end; start < last * end; start += end)
        for (int64_t at = 0; at < end; at += LANES) {
            const vec x = multiply_add(READ(own.data + start) - READ(own.mean), READ(own.scale), READ(own.beta));
            WRITE(own.output + start, activated(x, own.activation));
        }
}

KERNEL(scale_channels)
{
    const Layout layout = args->layout;
    if (layout.inner > 1)
        run_ranges(args, scale_some_rows, layout.outer * layout.channels, layout.inner);
    else
        run_ranges(args, scale_some_samples, layout.outer, layout.channels);
}

static void differentiate_channels(const void *job, int64_t first, int64_t last)
{
    const batch_norm_backward_args *args = job;
    const float *gradient = args->gradient, *data = args->data;
    float *result = args->of_data;
    const int64_t outer = args->layout.outer, channels = args->layout.channels, end = args->layout.inner;
    const bool uses_batch = args->uses_batch;
    for (int64_t i = first; i < last; i++) {
        float mean = args->mean[i], inverse = args->inverse[i], scale = args->scale[i];
        float count = (float)(outer * end);
        float of_gamma = (float)(channel_sum(args->layout, i, gradient, 0, data, mean) * inverse);
        float of_beta = (float)channel_sum(args->layout, i, gradient, 0, NULL, 0);
        if (args->of_gamma)
            args->of_gamma[i] = args->fix_gamma ? 0 : of_gamma;
        if (args->of_beta)
            args->of_beta[i] = of_beta;
        for (int64_t start = i * end; result && start < outer * channels * end; start += channels * end)
            for (int64_t at = 0; at < end; at += LANES) {
                vec x = READ(gradient + start);
                if (uses_batch)
                    x -= (READ(data + start) - mean) * (inverse * of_gamma / count) + of_beta / count;
                WRITE(result + start, x * scale);
            }
    }
}

static void differentiate_columns(const void *job, int64_t begin, int64_t stop)
{
    const batch_norm_backward_args own = *(const batch_norm_backward_args *)job;
    const int64_t end = own.layout.channels;
    const float count = (float)own.layout.outer;
    for (int64_t first = begin * STRIP; first < stop * STRIP; first += STRIP) {
        double products[STRIP], sums[STRIP];
        float slopes[STRIP] = {0}, offsets[STRIP] = {0};
        column_sums(products, own.layout, first, own.gradient, NULL, own.data, own.mean);
        column_sums(sums, own.layout, first, own.gradient, NULL, NULL, NULL);
        for (int64_t i = first; i < least(first + STRIP, end); i++) {
            const float of_gamma = (float)(products[i - first] * own.inverse[i]), of_beta = (float)sums[i - first];
            if (own.of_gamma)
                own.of_gamma[i] = own.fix_gamma ? 0 : of_gamma;
            if (own.of_beta)
                own.of_beta[i] = of_beta;
            slopes[i - first] = own.inverse[i] * of_gamma / count, offsets[i - first] = of_beta / count;
        }
        for (int64_t start = 0; own.of_data && start < own.layout.outer * end; start += end)
            EACH_OF_STRIP {
                vec x = READ(own.gradient + start);
                if (own.uses_batch)
                    x -= (READ(own.data + start) - READ(own.mean)) * load(slopes + v * LANES) + load(offsets + v * LANES);
                WRITE(own.of_data + start, x * READ(own.scale));
            }
    }
}

KERNEL(batch_norm_backward)
{
    run_channels(args, args->layout, differentiate_channels, differentiate_columns);
}

#endif
