/* Sums over data that is laid out as (outer, channels, inner). */
#ifndef CHANNEL_SUMS_H
#define CHANNEL_SUMS_H

#include "elementwise.h"

/* The sum over one channel of x - center, times y - y_center if there is a y. */
INLINE double channel_sum(Layout layout, int64_t channel, const float *x, float center,
                          const float *y, float y_center)
{
    const int64_t outer = layout.outer, channels = layout.channels, end = layout.inner;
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
            else /* The float may have overflowed where a double does not. */
                for (int64_t at = start + run; at < start + stop; at++)
                    total += ((double)x[at] - center) * (y ? (double)y[at] - y_center : 1);
        }
    return total;
}

static void sum_some_channels(const void *job, int64_t begin, int64_t end)
{
    const sum_channels_args *args = job;
    for (int64_t channel = begin; channel < end; channel++)
        args->sums[channel] = (float)channel_sum(args->layout, channel, args->data, 0, NULL, 0);
}

/* The sums of a strip of a matrix's columns. With `data`, each term is first multiplied by that
   matrix's normalized element. */
enum { STRIP_VECTORS = 4, STRIP = STRIP_VECTORS * LANES };
INLINE void sum_strip(float *sums, const float *terms, int64_t rows, int64_t end, int64_t first,
                      const float *data, const float *means, const float *inverses)
{
    wide_vec totals[STRIP_VECTORS] = {0};
    for (int64_t run = 0; run < rows; run += RUN_TERMS) {
        vec parts[STRIP_VECTORS] = {0};
        for (int64_t row = run; row < least(run + RUN_TERMS, rows); row++)
            UNROLLED for (int v = 0; v < STRIP_VECTORS; v++) {
                const int64_t at = first + v * LANES;
                if (at < end && data)
                    parts[v] += READ(terms + row * end) * ((READ(data + row * end) - means[row]) * inverses[row]);
                else if (at < end)
                    parts[v] += READ(terms + row * end);
            }
        UNROLLED for (int v = 0; v < STRIP_VECTORS; v++)
            totals[v] += __builtin_convertvector(parts[v], wide_vec);
    }
    for (int64_t at = first; at < least(first + STRIP, end); at += LANES)
        WRITE(sums, __builtin_convertvector(totals[(at - first) / LANES], vec));
}

static void sum_some_columns(const void *job, int64_t begin, int64_t end)
{
    const sum_channels_args *args = job;
    for (int64_t strip = begin; strip < end; strip++)
        sum_strip(args->sums, args->data, args->layout.outer, args->layout.channels, strip * STRIP, NULL, NULL, NULL);
}

KERNEL(sum_channels)
{
    const Layout layout = args->layout;
    if (layout.inner > 1)
        run_ranges(args, sum_some_channels, layout.channels, layout.outer * layout.inner);
    else
        run_ranges(args, sum_some_columns, divide_up(layout.channels, STRIP), layout.outer * STRIP);
}

static void average_some_rows(const void *job, int64_t begin, int64_t end)
{
    const average_rows_args *args = job;
    const Layout layout = {1, args->rows, args->length};
    for (int64_t row = begin; row < end; row++)
        args->means[row] = (float)(channel_sum(layout, row, args->data, 0, NULL, 0) / (double)args->length);
}

KERNEL(average_rows)
{
    run_ranges(args, average_some_rows, args->rows, args->length);
}

#endif
