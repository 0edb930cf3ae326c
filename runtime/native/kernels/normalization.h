/* Sums and normalization over data that is laid out as (outer, channels, inner). */
#ifndef NORMALIZATION_H
#define NORMALIZATION_H

#include "elementwise.h"

/* The sum over one channel of x - center, times y - y_center if there is a y. */
INLINE double channel_sum(const int64_t *sizes, int64_t channel, const float *x, float center,
                          const float *y, float y_center)
{
    const int64_t outer = sizes[0], channels = sizes[1], end = sizes[2];
    double total = 0;
    for (int64_t start = channel * end; start < outer * channels * end; start += channels * end)
        for (int64_t run = 0; run < end; run += RUN_FLOATS) {
            const int64_t stop = least(run + RUN_FLOATS, end);
            vec sum = splat(0);
            for (int64_t at = run; at < stop; at += LANES) {
                vec term = READ(x + start) - center;
                term = y ? term * (READ(y + start) - y_center) : term;
                sum += end - at < LANES ? choose(lanes_between(0, end - at), term, splat(0)) : term;
            }
            const float part = sum_of_lanes(sum);
            if (isfinite(part))
                total += part;
            else /* It may only have overflowed a float. */
                for (int64_t at = start + run; at < start + stop; at++)
                    total += ((double)x[at] - center) * (y ? (double)y[at] - y_center : 1);
        }
    return total;
}

static void sum_some_channels(const Command *c, int64_t begin, int64_t end)
{
    for (int64_t channel = begin; channel < end; channel++)
        c->arrays[0][channel] = (float)channel_sum(c->sizes, channel, c->arrays[1], 0, NULL, 0);
}

/* arrays: sums, data. sizes: outer, channels, inner. */
static void sum_channels(const Command *c)
{
    const int64_t outer = c->sizes[0], end = c->sizes[1];
    if (c->sizes[2] > 1) {
        run_ranges(c, sum_some_channels, end, outer * c->sizes[2]);
        return;
    }
    for (int64_t at = 0; at < end; at += LANES) {
        wide_vec total = {0};
        for (int64_t run = 0; run < outer; run += RUN_TERMS) {
            vec sum = splat(0);
            for (int64_t row = run; row < least(run + RUN_TERMS, outer); row++)
                sum += READ(c->arrays[1] + row * end);
            total += __builtin_convertvector(sum, wide_vec);
        }
        WRITE(c->arrays[0], __builtin_convertvector(total, vec));
    }
}

static void average_some_rows(const Command *c, int64_t begin, int64_t end)
{
    for (int64_t row = begin; row < end; row++) {
        const double total = channel_sum(c->sizes, row, c->arrays[1], 0, NULL, 0);
        c->arrays[0][row] = (float)(total / (double)c->sizes[2]);
    }
}

/* arrays: means, data. sizes: 1, rows, their length. */
static void average_rows(const Command *c)
{
    run_ranges(c, average_some_rows, c->sizes[1], c->sizes[2]);
}

static void measure_channels(const Command *c, int64_t begin, int64_t end)
{
    float *mean = c->arrays[0], *inverse = c->arrays[1], *data = c->arrays[2];
    float *moving_mean = c->arrays[3], *moving_variance = c->arrays[4];
    const double count = (double)(c->sizes[0] * c->sizes[2]);
    const float kept = (float)c->reals[0], taken = (float)(1 - c->reals[0]);
    for (int64_t i = begin; i < end; i++) {
        mean[i] = (float)(channel_sum(c->sizes, i, data, 0, NULL, 0) / count);
        const double variance = channel_sum(c->sizes, i, data, mean[i], data, mean[i]) / count;
        inverse[i] = (float)(1 / sqrt(variance + c->reals[1]));
        moving_mean[i] = kept * moving_mean[i] + taken * mean[i];
        moving_variance[i] = kept * moving_variance[i] + taken * (float)variance;
    }
}

/* arrays: mean, inverse deviation, data, moving mean, moving variance. reals: momentum, eps. */
static void batch_statistics(const Command *c)
{
    run_ranges(c, measure_channels, c->sizes[1], c->sizes[0] * c->sizes[2]);
}

/* arrays: scale, shift, inverse deviation, mean, variance, gamma or null, beta, and a bias or null that
   the data still lacks. Without a variance, the inverse deviation is an input. sizes: channels. reals: eps. */
static void fold_normalization(const Command *c)
{
    float *const *a = c->arrays;
    for (int64_t i = 0; i < c->sizes[0]; i++) {
        if (a[4])
            a[2][i] = 1 / sqrtf(a[4][i] + (float)c->reals[0]);
        a[0][i] = a[5] ? a[5][i] * a[2][i] : a[2][i];
        a[1][i] = a[6][i] + ((a[7] ? a[7][i] : 0) - a[3][i]) * a[0][i];
    }
}

static void scale_some_rows(const Command *c, int64_t first, int64_t last)
{
    const int64_t channels = c->sizes[1], end = c->sizes[2];
    const Activation activation = c->sizes[3];
    for (int64_t row = first, channel = first % channels; row < last; row++) {
        float *to = c->arrays[0] + row * end, *from = c->arrays[1] + row * end;
        vec mean = splat(c->arrays[2][channel]), scale = splat(c->arrays[3][channel]);
        vec beta = splat(c->arrays[4][channel]);
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(to, activated(multiply_add(READ(from) - mean, scale, beta), activation));
        channel = channel + 1 < channels ? channel + 1 : 0;
    }
}

/* arrays: output, data, mean, scale, beta. sizes: outer, channels, inner, activation. */
static void scale_channels(const Command *c)
{
    run_ranges(c, scale_some_rows, c->sizes[0] * c->sizes[1], c->sizes[2]);
}

static void differentiate_channels(const Command *c, int64_t first, int64_t last)
{
    float *const *a = c->arrays, *result = a[0], *gradient = a[3], *data = a[4];
    const int64_t outer = c->sizes[0], channels = c->sizes[1], end = c->sizes[2];
    for (int64_t i = first; i < last; i++) {
        float mean = a[5][i], inverse = a[6][i], scale = a[7][i], count = (float)(outer * end);
        float of_gamma = (float)(channel_sum(c->sizes, i, gradient, 0, data, mean) * inverse);
        float of_beta = (float)channel_sum(c->sizes, i, gradient, 0, NULL, 0);
        if (a[1])
            a[1][i] = c->sizes[4] ? 0 : of_gamma;
        if (a[2])
            a[2][i] = of_beta;
        for (int64_t start = i * end; result && start < outer * channels * end; start += channels * end)
            for (int64_t at = 0; at < end; at += LANES) {
                vec x = READ(gradient + start);
                if (c->sizes[3])
                    x -= (READ(data + start) - mean) * (inverse * of_gamma / count) + of_beta / count;
                WRITE(result + start, x * scale);
            }
    }
}

/* arrays: the gradients of the data, gamma and beta, each of which may be null; the head gradient, data,
   mean, inverse deviation, scale. sizes: outer, channels, inner, whether the statistics are the batch's,
   and whether gamma is fixed. */
static void batch_norm_backward(const Command *c)
{
    run_ranges(c, differentiate_channels, c->sizes[1], c->sizes[0] * c->sizes[2]);
}

#endif
