/* Sums over axes, in double precision throughout, so that terms may cancel. */
#ifndef SUMS_H
#define SUMS_H

#include "elementwise.h"

enum { DOUBLES = LANES / 2, SUM_VECTORS = 8, SUM_STRIP = SUM_VECTORS * DOUBLES };
typedef double doubles __attribute__((vector_size(8 * DOUBLES)));

INLINE doubles widened(const float *from)
{
    doubles x;
    UNROLLED for (int lane = 0; lane < DOUBLES; lane++)
        x[lane] = from[lane];
    return x;
}

static void sum_runs(const void *job, int64_t begin, int64_t end)
{
    const sum_axes_args *args = job;
    const Layout layout = args->layout;
    for (int64_t number = begin; number < end; number++) {
        const int64_t first = number / layout.channels * layout.outer * layout.channels + number % layout.channels;
        doubles parts[4] = {0};
        double total = 0;
        for (int64_t outer = 0; outer < layout.outer; outer++) {
            const float *run = args->data + (first + outer * layout.channels) * layout.inner;
            int64_t at = 0;
            for (; at + 4 * DOUBLES <= layout.inner; at += 4 * DOUBLES)
                UNROLLED for (int v = 0; v < 4; v++)
                    parts[v] += widened(run + at + v * DOUBLES);
            for (; at < layout.inner; at++)
                total += run[at];
        }
        const doubles all = (parts[0] + parts[1]) + (parts[2] + parts[3]);
        UNROLLED for (int lane = 0; lane < DOUBLES; lane++)
            total += all[lane];
        args->sums[number] = (float)(total / (double)args->divisor);
    }
}

static void sum_column_strips(const void *job, int64_t begin, int64_t end)
{
    const sum_axes_args *args = job;
    const int64_t rows = args->layout.outer, columns = args->layout.channels, strips = divide_up(columns, SUM_STRIP);
    for (int64_t number = begin; number < end; number++) {
        const int64_t batch = number / strips, first = number % strips * SUM_STRIP, width = least(SUM_STRIP, columns - first);
        const float *row = args->data + batch * rows * columns + first;
        doubles whole[SUM_VECTORS] = {0};
        double totals[SUM_STRIP] = {0};
        if (width == SUM_STRIP) {
            for (int64_t count = 0; count < rows; count++, row += columns)
                UNROLLED for (int v = 0; v < SUM_VECTORS; v++)
                    whole[v] += widened(row + v * DOUBLES);
            UNROLLED for (int v = 0; v < SUM_VECTORS; v++)
                memcpy(totals + v * DOUBLES, &(doubles[]){whole[v]}, sizeof(doubles));
        } else {
            for (int64_t count = 0; count < rows; count++, row += columns)
                for (int64_t at = 0; at < width; at++)
                    totals[at] += row[at];
        }
        for (int64_t at = 0; at < width; at++)
            args->sums[batch * columns + first + at] = (float)(totals[at] / (double)args->divisor);
    }
}

KERNEL(sum_axes)
{
    const Layout layout = args->layout;
    if (layout.inner > 1)
        run_ranges(args, sum_runs, args->batches * layout.channels, layout.outer * layout.inner);
    else
        run_ranges(args, sum_column_strips, args->batches * divide_up(layout.channels, SUM_STRIP),
                   layout.outer * least(layout.channels, SUM_STRIP));
}

#endif
