/* Activations, sums and copies, and the frame in which the formulas of the spec run. */
#ifndef ELEMENTWISE_H
#define ELEMENTWISE_H

#include "vector.h"

/* Fewer elements than this are not worth waking a thread for. */
enum { ELEMENTS_PER_TASK = 16384 };

typedef void Range(const Command *, int64_t begin, int64_t end);
typedef struct {
    const Command *command;
    Range *range;
    int64_t count, per_task;
} Ranges;

static void run_range(const void *job, int64_t number)
{
    const Ranges *ranges = job;
    int64_t begin = number * ranges->per_task;
    ranges->range(ranges->command, begin, least(begin + ranges->per_task, ranges->count));
}

/* Shares out `count` items, each of which has `size` elements. */
static void run_ranges(const Command *command, Range *range, int64_t count, int64_t size)
{
    Ranges ranges = {command, range, count, divide_up(ELEMENTS_PER_TASK, most(size, 1))};
    run_tasks(run_range, &ranges, divide_up(count, ranges.per_task));
}

/* Defines a kernel over sizes[0] elements. The block after it does those from `begin` to `end`. */
#define ELEMENTWISE(name) \
    static Range name##_range; \
    static void name(const Command *c) { run_ranges(c, name##_range, c->sizes[0], 1); } \
    static void name##_range(const Command *c, int64_t begin, int64_t end)

#define EACH_VECTOR for (int64_t at = begin; at < end; at += LANES)
#define READ(array) load_first((array) + at, end - at)
#define WRITE(array, value) store_first((array) + at, value, end - at)

typedef enum { IDENTITY, RELU, TANH, SIGMOID } Activation;

INLINE vec activated(vec x, Activation activation)
{
    switch (activation) {
    case RELU:
        return choose(x < 0, splat(0), x);
    case TANH:
        return vec_tanh(x);
    case SIGMOID:
        return 1 / (1 + vec_exp(-x));
    default:
        return x;
    }
}

INLINE void finish_as(float *to, const float *from, int64_t count, vec scale, vec shift,
                      const float *added, const Activation activation)
{
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        vec x = multiply_add(load(from + at), scale, shift);
        store(to + at, activated(added ? x + load(added + at) : x, activation));
    }
    if (at < count) {
        Lanes rest = lanes_before(count - at);
        vec x = multiply_add(load_lanes(from + at, rest), scale, shift);
        store_lanes(to + at, activated(added ? x + load_lanes(added + at, rest) : x, activation), rest);
    }
}

/* The last touch to a run of results: the activation of `from * scale + shift + added`. */
INLINE void finish(float *to, const float *from, int64_t count, float scale, float shift,
                   const float *added, Activation activation)
{
    if (activation == IDENTITY)
        finish_as(to, from, count, splat(scale), splat(shift), added, IDENTITY);
    else if (activation == RELU)
        finish_as(to, from, count, splat(scale), splat(shift), added, RELU);
    else
        finish_as(to, from, count, splat(scale), splat(shift), added, activation);
}

/* arrays: output, input. sizes: count, activation. */
ELEMENTWISE(activate)
{
    finish(c->arrays[0] + begin, c->arrays[1] + begin, end - begin, 1, -0.0f, NULL, c->sizes[1]);
}

/* arrays: result, head gradient, output. sizes: count, activation. */
ELEMENTWISE(activate_backward)
{
    float *result = c->arrays[0], *gradient = c->arrays[1], *output = c->arrays[2];
    Activation activation = c->sizes[1];
    EACH_VECTOR {
        vec y = READ(output);
        vec slope = activation == RELU ? vec_indicator(y > 0) : activation == TANH ? 1 - y * y : y * (1 - y);
        WRITE(result, READ(gradient) * slope);
    }
}

/* arrays: total, then terms up to a null. The total may be the first term. */
ELEMENTWISE(sum_arrays)
{
    const Command own = *c;
    EACH_VECTOR {
        vec total = READ(own.arrays[1]);
        for (int term = 2; term < MOST_ARRAYS && own.arrays[term]; term++)
            total += READ(own.arrays[term]);
        WRITE(own.arrays[0], total);
    }
}

/* arrays: source, then targets up to a null. */
ELEMENTWISE(copy_to_all)
{
    for (int target = 1; target < MOST_ARRAYS && c->arrays[target]; target++)
        memmove(c->arrays[target] + begin, c->arrays[0] + begin, (size_t)(end - begin) * sizeof(float));
}

#endif
