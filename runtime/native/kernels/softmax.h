/* Softmax along the last axis, and the gradient of its cross-entropy. */
#ifndef SOFTMAX_H
#define SOFTMAX_H

#include "elementwise.h"

static void normalize_rows(const Command *c, int64_t first, int64_t last)
{
    const int64_t end = c->sizes[1];
    for (int64_t row = first; row < last; row++) {
        float *to = c->arrays[0] + row * end, *from = c->arrays[1] + row * end;
        vec largest = splat(-INFINITY);
        for (int64_t at = 0; at < end; at += LANES)
            largest = choose(lanes_between(0, end - at), vec_max(largest, READ(from)), largest);
        UNROLLED for (int width = LANES; width > 1; width /= 2)
            largest = vec_max(SHUFFLE(largest, largest, EVENS), SHUFFLE(largest, largest, ODDS));
        vec power = splat(0);
        double total = 0;
        for (int64_t run = 0; run < end; run += RUN_FLOATS) {
            vec part = splat(0);
            for (int64_t at = run; at < least(run + RUN_FLOATS, end); at += LANES) {
                mask inside = lanes_between(0, end - at);
                power = vec_exp(choose(inside, READ(from) - largest, splat(0)));
                part += choose(inside, power, splat(0));
                if (end - at > LANES)
                    store(to + at, power);
            }
            total += sum_of_lanes(part);
        }
        const float sum = (float)total;
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(to, (end - at > LANES ? load(to + at) : power) / sum);
    }
}

/* arrays: output, data. sizes: rows, their length. */
static void softmax_rows(const Command *c)
{
    run_ranges(c, normalize_rows, c->sizes[0], 4 * c->sizes[1]);
}

static void subtract_labels(const Command *c, int64_t first, int64_t last)
{
    const int64_t end = c->sizes[1];
    const float divisor = (float)c->reals[0], scale = (float)c->reals[1];
    for (int64_t row = first; row < last; row++) {
        float *result = c->arrays[0] + row * end, *output = c->arrays[1] + row * end;
        float label = c->arrays[2][row];
        int64_t hit = label > -1 && label < (float)end ? (int64_t)label : -1;
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(result, (READ(output) - vec_indicator(lanes_between(hit - at, hit - at + 1))) / divisor * scale);
    }
}

/* arrays: result, probabilities, class numbers. sizes: rows, classes. reals: divisor, scale. */
static void softmax_loss_backward(const Command *c)
{
    run_ranges(c, subtract_labels, c->sizes[0], c->sizes[1]);
}

#endif
