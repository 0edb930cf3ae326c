/* Maximum and average pooling over two axes. An average's window must lie inside the data. */
#ifndef POOLING_H
#define POOLING_H

#include "elementwise.h"
#include "window.h"

typedef struct {
    Axis y, x;
    bool averages;
} Pooling;

/* The common case: 2 by 2 windows that cover the data exactly. */
static bool halves(Pooling p)
{
    return !p.averages && p.y.kernel == 2 && p.x.kernel == 2 && p.y.stride == 2 && p.x.stride == 2 &&
           !p.y.pad && !p.x.pad && p.y.size == 2 * p.y.steps && p.x.size == 2 * p.x.steps;
}

INLINE void read_pairs(const float *from, int64_t pairs, vec *left, vec *right)
{
    vec low = load_first(from, 2 * pairs), high = load_lanes(from + LANES, lanes_before(2 * pairs - LANES));
    *left = SHUFFLE(low, high, EVENS);
    *right = SHUFFLE(low, high, ODDS);
}

INLINE void write_pairs(float *to, int64_t pairs, vec left, vec right)
{
    store_first(to, SHUFFLE(left, right, LOW_HALVES), 2 * pairs);
    store_lanes(to + LANES, SHUFFLE(left, right, HIGH_HALVES), lanes_before(2 * pairs - LANES));
}

static void pool_planes(const void *job, int64_t begin, int64_t end)
{
    const pool_args *args = job;
    const Pooling p = {args->window.y, args->window.x, args->averages};
    float *output = args->output;
    const float *data = args->data;
    if (halves(p)) {
        for (int64_t row = begin * p.y.steps; row < end * p.y.steps; row++)
            for (int64_t step = 0; step < p.x.steps; step += LANES) {
                vec a, b, d, e;
                const float *upper = data + 2 * (row * p.x.size + step);
                read_pairs(upper, p.x.steps - step, &a, &b);
                read_pairs(upper + p.x.size, p.x.steps - step, &d, &e);
                store_first(output + row * p.x.steps + step, vec_max(vec_max(a, b), vec_max(d, e)),
                            p.x.steps - step);
            }
        return;
    }
    /* The rows of each window are combined first, and then its columns. */
    float *rows = scratch(FOR_TASK, (end - begin) * p.y.steps * p.x.size + LANES);
    if (!rows)
        return;
    const vec nothing = splat(p.averages ? 0 : -INFINITY);
    const float count = (float)(p.y.kernel * p.x.kernel);
    float *combined = rows;
    for (int64_t plane = begin; plane < end; plane++)
        for (int64_t y = 0, top = -p.y.pad; y < p.y.steps; y++, top += p.y.stride, combined += p.x.size)
            for (int64_t at = 0; at < p.x.size; at += LANES) {
                vec so_far = nothing;
                for (int64_t row = most(top, 0); row < least(top + p.y.kernel, p.y.size); row++) {
                    vec x = load_first(data + (plane * p.y.size + row) * p.x.size + at, p.x.size - at);
                    so_far = p.averages ? so_far + x : vec_max(so_far, x);
                }
                store(combined + at, so_far);
            }
    for (int64_t step = 0; step < p.x.steps; step += LANES)
        for (int64_t column = 0; column < p.x.kernel; column++) {
            const Tap tap = tap_at(p.x, step, column);
            const mask exists = lanes_between(tap.first, tap.end);
            const bool divides = p.averages && column + 1 == p.x.kernel;
            float *to = output + begin * p.y.steps * p.x.steps + step;
            for (const float *row = rows; row < combined; row += p.x.size, to += p.x.steps) {
                vec so_far = column ? load_first(to, p.x.steps - step) : nothing, x = read_tap(&tap, row);
                so_far = p.averages ? so_far + x : vec_max(so_far, choose(exists, x, nothing));
                store_first(to, divides ? so_far / count : so_far, p.x.steps - step);
            }
        }
}

KERNEL(pool)
{
    run_ranges(args, pool_planes, args->planes, args->window.y.size * args->window.x.size);
}

/* The gradient goes to the first of equal maxima. */
static void spread_halved(const pool_backward_args *args, Pooling p, int64_t begin, int64_t end)
{
    float *result = args->result;
    const float *gradient = args->gradient, *data = args->data, *output = args->output;
    for (int64_t row = begin * p.y.steps; row < end * p.y.steps; row++)
        for (int64_t step = 0; step < p.x.steps; step += LANES) {
            int64_t left = p.x.steps - step, at = row * p.x.steps + step;
            vec largest = load_first(output + at, left), unclaimed = load_first(gradient + at, left);
            UNROLLED for (int half = 0; half < 2; half++) {
                vec x[2];
                int64_t place = (2 * row + half) * p.x.size + 2 * step;
                read_pairs(data + place, left, &x[0], &x[1]);
                UNROLLED for (int side = 0; side < 2; side++) {
                    mask claims = x[side] == largest;
                    x[side] = (vec)(claims & (mask)unclaimed);
                    unclaimed = (vec)(~claims & (mask)unclaimed);
                }
                write_pairs(result + place, left, x[0], x[1]);
            }
        }
}

static void spread_window(Pooling p, float *result, const float *data, int64_t top, int64_t left,
                          float gradient, float largest)
{
    for (int64_t row = most(top, 0); row < least(top + p.y.kernel, p.y.size); row++)
        for (int64_t column = most(left, 0); column < least(left + p.x.kernel, p.x.size); column++)
            if (p.averages || data[row * p.x.size + column] == largest) {
                result[row * p.x.size + column] += gradient;
                if (!p.averages)
                    return;
            }
}

static void spread_planes(const void *job, int64_t begin, int64_t end)
{
    const pool_backward_args *args = job;
    const Pooling p = {args->window.y, args->window.x, args->averages};
    if (halves(p)) {
        spread_halved(args, p, begin, end);
        return;
    }
    const int64_t area = p.y.size * p.x.size;
    const float count = p.averages ? (float)(p.y.kernel * p.x.kernel) : 1;
    memset(args->result + begin * area, 0, (size_t)((end - begin) * area) * sizeof(float));
    for (int64_t plane = begin, at = begin * p.y.steps * p.x.steps; plane < end; plane++)
        for (int64_t y = 0; y < p.y.steps; y++)
            for (int64_t x = 0; x < p.x.steps; x++, at++)
                spread_window(p, args->result + plane * area, args->data + plane * area,
                              y * p.y.stride - p.y.pad, x * p.x.stride - p.x.pad,
                              args->gradient[at] / count, args->output[at]);
}

KERNEL(pool_backward)
{
    run_ranges(args, spread_planes, args->planes, args->window.y.size * args->window.x.size);
}

#endif
