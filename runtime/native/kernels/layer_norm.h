/* Normalization of each row by its own statistics. */
#ifndef LAYER_NORM_H
#define LAYER_NORM_H

#include "channel_sums.h"

/* Returns the inverse standard deviation of a row. */
INLINE float measure_row(const float *row, int64_t length, double eps, float *mean)
{
    const Layout layout = {1, 1, length};
    *mean = (float)(channel_sum(layout, 0, row, 0, NULL, 0) / (double)length);
    return (float)(1 / sqrt(channel_sum(layout, 0, row, *mean, row, *mean) / (double)length + eps));
}

static void standardize_rows(const void *job, int64_t first, int64_t last)
{
    const layer_norm_args own = *(const layer_norm_args *)job;
    const int64_t end = own.length;
    for (int64_t row = first; row < last; row++) {
        float mean;
        const float inverse = measure_row(own.data + row * end, end, own.eps, &mean);
        own.means[row] = mean, own.inverses[row] = inverse;
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(own.output + row * end,
                  multiply_add((READ(own.data + row * end) - mean) * inverse, READ(own.gamma), READ(own.beta)));
    }
}

KERNEL(layer_norm)
{
    run_ranges(args, standardize_rows, args->rows, args->length);
}

static void differentiate_standardized(const void *job, int64_t first, int64_t last)
{
    const layer_norm_backward_args own = *(const layer_norm_backward_args *)job;
    const int64_t end = own.length;
    const Layout layout = {1, own.rows, end};
    for (int64_t row = first; row < last; row++) {
        float *result = own.of_data + row * end;
        const float mean = own.means[row], inverse = own.inverses[row];
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(result, READ(own.gradient + row * end) * READ(own.gamma));
        const float level = (float)(channel_sum(layout, row, own.of_data, 0, NULL, 0) / (double)end);
        const float tilt = (float)(channel_sum(layout, row, own.of_data, 0, own.data, mean) * inverse / (double)end);
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(result, (READ(result) - level - (READ(own.data + row * end) - mean) * inverse * tilt) * inverse);
    }
}

static void differentiate_gamma(const void *job, int64_t begin, int64_t end)
{
    const layer_norm_backward_args *args = job;
    for (int64_t strip = begin; strip < end; strip++)
        sum_strip(args->of_gamma, args->gradient, args->rows, args->length, strip * STRIP, args->data, args->means,
                  args->inverses);
}

KERNEL(layer_norm_backward)
{
    if (args->of_data)
        run_ranges(args, differentiate_standardized, args->rows, args->length);
    if (args->of_gamma)
        run_ranges(args, differentiate_gamma, divide_up(args->length, STRIP), args->rows * STRIP);
}

#endif
