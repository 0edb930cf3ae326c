/* Softmax along the last axis, and the gradient of its cross-entropy. */
#ifndef SOFTMAX_H
#define SOFTMAX_H

#include "channel_sums.h"

/* It may work in place. */
INLINE void normalize_row(float *to, const float *from, int64_t end, bool logarithmic)
{
    const int64_t whole = end / LANES * LANES;
    /* The lanes past the end hold minus infinity. A NaN reaches every result through the sum. */
    const vec rest = choose(lanes_between(0, end - whole), load_lanes(from + whole, lanes_before(end - whole)),
                            splat(-INFINITY));
    vec largest = rest;
    for (int64_t at = 0; at < whole; at += LANES)
        largest = at_least(largest, load(from + at));
    UNROLLED for (int width = LANES; width > 1; width /= 2)
        largest = at_least(SHUFFLE(largest, largest, EVENS), SHUFFLE(largest, largest, ODDS));
    const vec power = whole < end ? vec_exp(rest - largest) : splat(0);
    double total = sum_of_lanes(power);
    for (int64_t run = 0; run < whole; run += RUN_FLOATS) {
        vec part = splat(0);
        for (int64_t at = run; at < least(run + RUN_FLOATS, whole); at += LANES) {
            const vec x = vec_exp(load(from + at) - largest);
            if (!logarithmic)
                store(to + at, x);
            part += x;
        }
        total += sum_of_lanes(part);
    }
    const float sum = (float)total;
    if (logarithmic) {
        const float logarithm = logf(sum);
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(to, READ(from) - largest - logarithm);
    } else {
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(to, (at < whole ? load(to + at) : power) / sum);
    }
}

static void normalize_rows(const void *job, int64_t first, int64_t last)
{
    const softmax_rows_args own = *(const softmax_rows_args *)job;
    for (int64_t row = first; row < last; row++)
        normalize_row(own.output + row * own.length, own.data + row * own.length, own.length, own.logarithmic);
}

KERNEL(softmax_rows)
{
    run_ranges(args, normalize_rows, args->rows, 4 * args->length);
}

INLINE vec softmax_slope(vec head, vec y, vec total, bool logarithmic)
{
    return logarithmic ? head - vec_exp(y) * total : y * (head - total);
}

INLINE void differentiate_row(float *result, const float *gradient, const float *output, int64_t end, bool logarithmic)
{
    const float total = (float)channel_sum((Layout){1, 1, end}, 0, gradient, 0, logarithmic ? NULL : output, 0);
    for (int64_t at = 0; at < end; at += LANES)
        WRITE(result, softmax_slope(READ(gradient), READ(output), splat(total), logarithmic));
}

static void differentiate_rows(const void *job, int64_t first, int64_t last)
{
    const softmax_rows_backward_args own = *(const softmax_rows_backward_args *)job;
    for (int64_t at = first * own.length; at < last * own.length; at += own.length)
        differentiate_row(own.result + at, own.gradient + at, own.output + at, own.length, own.logarithmic);
}

KERNEL(softmax_rows_backward)
{
    run_ranges(args, differentiate_rows, args->rows, 4 * args->length);
}

static void subtract_labels(const void *job, int64_t first, int64_t last)
{
    const softmax_loss_backward_args *args = job;
    const int64_t end = args->classes;
    const float divisor = (float)args->divisor, scale = (float)args->scale;
    for (int64_t row = first; row < last; row++) {
        float *result = args->result + row * end;
        const float *output = args->probabilities + row * end, label = args->labels[row];
        int64_t hit = label > -1 && label < (float)end ? (int64_t)label : -1;
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(result, (READ(output) - vec_indicator(lanes_between(hit - at, hit - at + 1))) / divisor * scale);
    }
}

KERNEL(softmax_loss_backward)
{
    run_ranges(args, subtract_labels, args->rows, args->classes);
}

#endif
