/* Softmax along any axis, with a temperature, and over only the start of each row. */
#ifndef SOFTMAX_AXIS_H
#define SOFTMAX_AXIS_H

#include "embedding.h"
#include "softmax.h"

enum { COLUMN_VECTORS = 32, MOST_COLUMNS = COLUMN_VECTORS * LANES };

static void divide_row(float *to, const float *from, int64_t end, float divisor)
{
    for (int64_t at = 0; at < end; at += LANES)
        WRITE(to, READ(from) / divisor);
}

static void normalize_prefixes(const void *job, int64_t first, int64_t last)
{
    const softmax_axis_args own = *(const softmax_axis_args *)job;
    const int64_t length = own.layout.channels;
    for (int64_t row = first; row < last; row++) {
        const int64_t end = own.lengths ? row_of(own.lengths, row, own.length_type, length + 1) : length;
        float *to = own.output + row * length;
        const float *from = own.data + row * length;
        if (own.temperature != 1)
            divide_row(to, from, end, (float)own.temperature), from = to;
        normalize_row(to, from, end, own.logarithmic);
        memset(to + end, 0, (size_t)(length - end) * sizeof *to);
    }
}

/* Some adjacent columns of the inner axis, from `start` on. */
typedef struct {
    int64_t start, stop, width;
} Strip;

INLINE int64_t strip_count(Layout layout) { return layout.outer * divide_up(layout.inner, MOST_COLUMNS); }

INLINE Strip strip_at(Layout layout, int64_t number)
{
    const int64_t across = divide_up(layout.inner, MOST_COLUMNS), column = number % across * MOST_COLUMNS;
    const int64_t size = layout.channels * layout.inner, start = number / across * size + column;
    return (Strip){start, start + size, least(MOST_COLUMNS, layout.inner - column)};
}

#define EACH_IN_STRIP \
    for (int64_t row = strip.start; row < strip.stop; row += own.layout.inner) \
        for (int64_t at = 0, v = 0, end = strip.width; at < end; at += LANES, v++)
#define WIDENED(x) __builtin_convertvector(x, wide_vec)

static void normalize_strips(const void *job, int64_t first, int64_t last)
{
    const softmax_axis_args own = *(const softmax_axis_args *)job;
    const float temperature = (float)own.temperature;
    for (int64_t number = first; number < last; number++) {
        const Strip strip = strip_at(own.layout, number);
        const int64_t vectors = divide_up(strip.width, LANES);
        vec largest[COLUMN_VECTORS], divisors[COLUMN_VECTORS];
        wide_vec totals[COLUMN_VECTORS];
        for (int64_t v = 0; v < vectors; v++)
            largest[v] = splat(-INFINITY), totals[v] = (wide_vec){0};
        EACH_IN_STRIP largest[v] = at_least(largest[v], READ(own.data + row) / temperature);
        EACH_IN_STRIP {
            const vec shifted = READ(own.data + row) / temperature - largest[v], power = vec_exp(shifted);
            WRITE(own.output + row, own.logarithmic ? shifted : power);
            totals[v] += WIDENED(power);
        }
        for (int64_t v = 0; v < vectors; v++)
            for (int lane = 0; lane < LANES; lane++)
                divisors[v][lane] = own.logarithmic ? logf((float)totals[v][lane]) : (float)totals[v][lane];
        EACH_IN_STRIP {
            const vec x = READ(own.output + row);
            WRITE(own.output + row, own.logarithmic ? x - divisors[v] : x / divisors[v]);
        }
    }
}

KERNEL(softmax_axis)
{
    const Layout layout = args->layout;
    run_ranges(args, layout.inner > 1 ? normalize_strips : normalize_prefixes, strip_count(layout),
               4 * layout.channels * least(layout.inner, MOST_COLUMNS));
}

static void differentiate_prefixes(const void *job, int64_t first, int64_t last)
{
    const softmax_axis_backward_args own = *(const softmax_axis_backward_args *)job;
    for (int64_t length = own.layout.channels, at = first * length; at < last * length; at += length) {
        differentiate_row(own.result + at, own.gradient + at, own.output + at, length, own.logarithmic);
        if (own.temperature != 1)
            divide_row(own.result + at, own.result + at, length, (float)own.temperature);
    }
}

static void differentiate_strips(const void *job, int64_t first, int64_t last)
{
    const softmax_axis_backward_args own = *(const softmax_axis_backward_args *)job;
    for (int64_t number = first; number < last; number++) {
        const Strip strip = strip_at(own.layout, number);
        wide_vec totals[COLUMN_VECTORS];
        memset(totals, 0, (size_t)divide_up(strip.width, LANES) * sizeof *totals);
        EACH_IN_STRIP {
            const vec head = READ(own.gradient + row);
            totals[v] += WIDENED(own.logarithmic ? head : head * READ(own.output + row));
        }
        EACH_IN_STRIP {
            const vec total = __builtin_convertvector(totals[v], vec);
            const vec slope = softmax_slope(READ(own.gradient + row), READ(own.output + row), total, own.logarithmic);
            WRITE(own.result + row, slope / (float)own.temperature);
        }
    }
}

KERNEL(softmax_axis_backward)
{
    const Layout layout = args->layout;
    run_ranges(args, layout.inner > 1 ? differentiate_strips : differentiate_prefixes, strip_count(layout),
               4 * layout.channels * least(layout.inner, MOST_COLUMNS));
}

#endif
