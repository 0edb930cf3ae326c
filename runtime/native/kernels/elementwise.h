/* Activations, sums and copies, and the loop that the formulas of the spec share. */
#ifndef ELEMENTWISE_H
#define ELEMENTWISE_H

#include "vector.h"

/* Fewer elements than this are not worth waking a thread for. */
enum { ELEMENTS_PER_TASK = 8192 };

typedef void Range(const void *args, int64_t begin, int64_t end);
typedef struct {
    const void *args;
    Range *range;
    int64_t count, per_task;
} Ranges;

static void run_range(const void *job, int64_t number)
{
    const Ranges *ranges = job;
    int64_t begin = number * ranges->per_task;
    ranges->range(ranges->args, begin, least(begin + ranges->per_task, ranges->count));
}

/* Splits `count` items, each of `size` elements, among the threads. */
static void run_ranges(const void *args, Range *range, int64_t count, int64_t size)
{
    if (count > 0 && count * size <= ELEMENTS_PER_TASK) {
        range(args, 0, count);
        return;
    }
    Ranges ranges = {args, range, count, divide_up(ELEMENTS_PER_TASK, most(size, 1))};
    run_tasks(run_range, &ranges, divide_up(count, ranges.per_task));
}

/* These define a kernel over args->count elements. The body that follows handles `begin` to
   `end`. */
#define OVER_ELEMENTS(Args, name, entry) \
    INLINE void name##_part(const Args *args, int64_t begin, int64_t end); \
    static void name##_range(const void *args, int64_t begin, int64_t end) { name##_part(args, begin, end); } \
    static void entry(const void *args) { run_ranges(args, name##_range, ((const Args *)args)->count, 1); } \
    INLINE void name##_part(const Args *args, int64_t begin, int64_t end)
#define ELEMENTWISE(name) OVER_ELEMENTS(name##_args, name, name##_entry)
#define FORMULA(name) OVER_ELEMENTS(FormulaArgs, name, name)

#define EACH_VECTOR for (int64_t at = begin; at < end; at += LANES)
#define READ(array) load_first((array) + at, end - at)
#define WRITE(array, value) store_first((array) + at, value, end - at)

typedef enum { IDENTITY, RELU, TANH, SIGMOID, RELU6, SWISH, HARD_SWISH } Activation;

INLINE bool is_clamp(Activation a) { return a == IDENTITY || a == RELU || a == RELU6; }

/* Runs the statement that follows once, with the activation as a constant. */
#define WITH_ACTIVATION(activation, constant) \
    UNROLLED for (Activation constant = IDENTITY; constant <= HARD_SWISH; constant++) \
        if ((activation) == constant)

INLINE vec activated(vec x, Activation activation)
{
    switch (activation) {
    case RELU:
        return at_least(x, splat(0));
    case RELU6:
        return at_most(at_least(x, splat(0)), splat(6));
    case TANH:
        return vec_tanh(x);
    case SIGMOID:
        return vec_sigmoid(x);
    case SWISH:
        return x / (1 + bounded_exp(-x));
    case HARD_SWISH:
        return x * at_most(at_least(multiply_add(x, splat(1.0f / 6), splat(0.5f)), splat(0)), splat(1));
    default:
        return x;
    }
}

/* The derivative of ReLU, tanh or the sigmoid, from its output. */
INLINE vec slope_at(vec y, Activation activation)
{
    return activation == RELU ? vec_indicator(y > 0) : activation == TANH ? 1 - y * y : y * (1 - y);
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
        store_first(to + at, activated(added ? x + load_lanes(added + at, rest) : x, activation), count - at);
    }
}

/* The activation of `from * scale + shift + added`. */
static void finish(float *to, const float *from, int64_t count, float scale, float shift,
                   const float *added, Activation activation)
{
    WITH_ACTIVATION(activation, constant)
        finish_as(to, from, count, splat(scale), splat(shift), added, constant);
}

/* What follows a matrix multiplication or a convolution, while its sums are still at hand. Any of
   the arrays may be null. */
typedef struct {
    const float *scale, *shift; /* One for each row or filter. A scale comes with a shift. */
    const float *bias;          /* One for each column. */
    const float *added;         /* In the layout of the output. */
    Activation activation;
} Epilogue;

INLINE bool is_empty(const Epilogue *e)
{
    return !e->scale && !e->shift && !e->bias && !e->added && e->activation == IDENTITY;
}

/* The epilogue of the part that starts at this row and column, `offset` elements into the output. */
INLINE Epilogue epilogue_from(const Epilogue *e, int64_t row, int64_t column, int64_t offset)
{
    return (Epilogue){e->scale ? e->scale + row : NULL, e->shift ? e->shift + row : NULL,
                      e->bias ? e->bias + column : NULL, e->added ? e->added + offset : NULL, e->activation};
}

/* `added` has the distance of `to`. */
static void finish_into(const Epilogue *e, float *to, int64_t distance, const float *from, int64_t pitch, int64_t rows,
                        int64_t width)
{
    const Epilogue own = *e;
    for (int64_t row = 0; row < rows; row++, to += distance, from += pitch) {
        const float scale = own.scale ? own.scale[row] : 1, shift = own.shift ? own.shift[row] : -0.0f;
        finish(to, from, width, scale, shift, own.added ? own.added + row * distance : own.bias, own.activation);
    }
}

INLINE void finish_rows(const Epilogue *e, float *first, int64_t distance, int64_t rows, int64_t width)
{
    if (!is_empty(e))
        finish_into(e, first, distance, first, distance, rows, width);
}

ELEMENTWISE(activate)
{
    finish(args->output + begin, args->data + begin, end - begin, 1, -0.0f, NULL, args->activation);
}

ELEMENTWISE(activate_backward)
{
    const activate_backward_args own = *args;
    EACH_VECTOR
        WRITE(own.result, READ(own.gradient) * slope_at(READ(own.output), own.activation));
}

ELEMENTWISE(sum_arrays)
{
    const sum_arrays_args own = *args;
    EACH_VECTOR {
        vec total = READ(own.terms[0]);
        for (int term = 1; term < MOST_LISTED && own.terms[term]; term++)
            total += READ(own.terms[term]);
        WRITE(own.total, total);
    }
}

ELEMENTWISE(copy_to_all)
{
    for (int target = 0; target < MOST_LISTED && args->targets[target]; target++)
        memmove(args->targets[target] + begin, args->source + begin, (size_t)(end - begin) * sizeof(float));
}

#endif
