/* Maximum and average pooling over two axes. */
#ifndef POOLING_H
#define POOLING_H

#include "elementwise.h"
#include "window.h"

typedef struct {
    Axis y, x;
    bool averages, counts_padding;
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

/* How many of a window's elements along one axis an average is over. */
INLINE float counted(Axis a, int64_t step, bool counts_padding)
{
    const int64_t first = step * a.stride - a.pad, margin = counts_padding ? a.pad : 0;
    return (float)most(least(first + a.kernel, a.size + margin) - most(first, -margin), 0);
}

INLINE vec pooled(vec so_far, vec x, const bool averages)
{
    return averages ? so_far + x : (vec)((mask)at_least(so_far, x) | (x != x));
}

static float largest_of(const float *values, int64_t end)
{
    vec largest = splat(-INFINITY);
    for (int64_t at = 0; at < end; at += LANES)
        largest = pooled(largest, choose(lanes_between(0, end - at), READ(values), largest), false);
    vec all = largest;
    UNROLLED for (int lane = 1; lane < LANES; lane++)
        all = pooled(all, splat(largest[lane]), false);
    return all[0];
}

/* The elements that `count` windows have at one place. With a stride of 1 or 2, it reads whole vectors. */
INLINE vec strided(const float *from, int64_t stride, int64_t count)
{
    if (stride == 1)
        return load(from);
    if (stride == 2)
        return SHUFFLE(load(from), load(from + LANES), EVENS);
    vec x = splat(0);
    for (int64_t lane = 0; lane < least(count, LANES); lane++)
        x[lane] = from[lane * stride];
    return x;
}

/* The length of a padded row that `strided` can read every window from. */
INLINE int64_t padded_length(Axis x)
{
    return round_up(most(x.pad + x.size, (x.steps - 1) * x.stride + x.kernel) + 2 * LANES, LANES);
}

/* The rows of each window are combined first, into padded rows, and then its columns. `size` is the
   kernel's on both axes, if that is a constant. */
INLINE void pool_windows(const pool_args *args, Pooling p, int64_t begin, int64_t end, const bool averages, const int size)
{
    const int64_t pitch = padded_length(p.x), area = p.y.size * p.x.size, positions = p.y.steps * p.x.steps;
    const int64_t block = least(p.y.steps, most(ELEMENTS_PER_TASK / 4 / pitch, 2));
    float *rows = scratch(FOR_TASK, (block + 1) * pitch);
    if (!rows)
        return;
    float *widths = rows + block * pitch;
    const vec nothing = splat(averages ? 0 : -INFINITY);
    for (float *each = rows; each < widths; each += LANES)
        store(each, nothing);
    for (int64_t step = 0; averages && step < round_up(p.x.steps, LANES); step++)
        widths[step] = counted(p.x, least(step, p.x.steps - 1), p.counts_padding);
    const float *last = args->data + args->planes * area;
    float *last_output = args->output + end * positions;
    for (int64_t plane = begin; plane < end; plane++)
        for (int64_t first = 0; first < p.y.steps; first += block) {
            const int64_t count = least(block, p.y.steps - first);
            for (int64_t y = 0, top = first * p.y.stride - p.y.pad; y < count; y++, top += p.y.stride) {
                const int64_t height = least(top + p.y.kernel, p.y.size) - most(top, 0);
                const float *from = args->data + plane * area + most(top, 0) * p.x.size;
                const bool is_inside = size && height == size && from + size * p.x.size + LANES <= last;
                float *to = rows + y * pitch + p.x.pad;
                for (int64_t at = 0; at < p.x.size; at += LANES) {
                    vec so_far = is_inside ? load(from + at) : nothing;
                    if (is_inside)
                        UNROLLED for (int row = 1; row < size; row++)
                            so_far = pooled(so_far, load(from + row * p.x.size + at), averages);
                    else
                        for (int64_t row = 0; row < height; row++)
                            so_far = pooled(so_far, load_first(from + row * p.x.size + at, p.x.size - at), averages);
                    store(to + at, so_far);
                }
                store(to + p.x.size, nothing);
            }
            float *to = args->output + plane * positions + first * p.x.steps;
            for (int64_t y = 0; y < count; y++, to += p.x.steps) {
                const float height = averages ? counted(p.y, first + y, p.counts_padding) : 0;
                for (int64_t step = 0; step < p.x.steps; step += LANES) {
                    const float *from = rows + y * pitch + step * p.x.stride;
                    vec so_far = strided(from, p.x.stride, p.x.steps - step);
                    for (int64_t column = 1; column < (size ? size : p.x.kernel); column++)
                        so_far = pooled(so_far, strided(from + column, p.x.stride, p.x.steps - step), averages);
                    /* What goes past this row is overwritten with the next. */
                    store_first(to + step, averages ? so_far / (load(widths + step) * height) : so_far, last_output - to - step);
                }
            }
        }
}

static void pool_planes(const void *job, int64_t begin, int64_t end)
{
    const pool_args *args = job;
    const Pooling p = {args->window.y, args->window.x, args->averages, args->counts_padding};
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
    } else if (!p.averages && p.y.kernel == p.y.size && p.x.kernel == p.x.size && p.y.steps * p.x.steps == 1 &&
               !p.y.pad && !p.x.pad) {
        for (int64_t plane = begin, area = p.y.size * p.x.size; plane < end; plane++)
            output[plane] = largest_of(data + plane * area, area);
    } else if (p.y.kernel == 3 && p.x.kernel == 3) {
        p.averages ? pool_windows(args, p, begin, end, true, 3) : pool_windows(args, p, begin, end, false, 3);
    } else {
        p.averages ? pool_windows(args, p, begin, end, true, 0) : pool_windows(args, p, begin, end, false, 0);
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

/* One row of small windows that lie inside the data, with a stride of 1 or 2. A vector of them finds
   its maxima without a branch, which would be mispredicted. It reads two vectors past the last. */
static void spread_maxima(Pooling p, float *result, const float *data, int64_t end, const float *gradient,
                          const float *output)
{
    for (int64_t at = 0; at < end; at += LANES) {
        const vec largest = READ(output);
        mask places = (mask){0} - 1;
        for (int64_t row = p.y.kernel - 1; row >= 0; row--)
            for (int64_t column = p.x.kernel - 1; column >= 0; column--) {
                const int32_t place = (int32_t)(row * p.x.size + column);
                const mask claims = strided(data + at * p.x.stride + place, p.x.stride, LANES) == largest;
                places = (claims & place) | (~claims & places);
            }
        for (int64_t lane = 0; lane < least(LANES, end - at); lane++)
            if (places[lane] >= 0)
                result[(at + lane) * p.x.stride + places[lane]] += gradient[at + lane];
    }
}

static void spread_planes(const void *job, int64_t begin, int64_t end)
{
    const pool_backward_args *args = job;
    const Pooling p = {args->window.y, args->window.x, args->averages, args->counts_padding};
    if (halves(p)) {
        spread_halved(args, p, begin, end);
        return;
    }
    const int64_t area = p.y.size * p.x.size;
    memset(args->result + begin * area, 0, (size_t)((end - begin) * area) * sizeof(float));
    const bool is_small = !p.averages && p.x.stride <= 2 && most(p.y.kernel, p.x.kernel) <= 4 && area <= INT32_MAX;
    const int64_t first_inside = divide_up(p.x.pad, p.x.stride), room = p.x.size + p.x.pad - p.x.kernel;
    const int64_t inside = is_small && room >= 0 ? least(room / p.x.stride + 1, p.x.steps) - first_inside : 0;
    for (int64_t plane = begin, at = begin * p.y.steps * p.x.steps; plane < end; plane++)
        for (int64_t y = 0, top = -p.y.pad; y < p.y.steps; y++, top += p.y.stride) {
            const int64_t row = plane * area + top * p.x.size;
            const bool is_inside = inside > 0 && top >= 0 && top + p.y.kernel <= p.y.size &&
                                   row + p.y.kernel * p.x.size + 2 * LANES <= args->planes * area;
            for (int64_t x = 0, taken; x < p.x.steps; x += taken, at += taken) {
                const int64_t left = x * p.x.stride - p.x.pad;
                if (is_inside && x == first_inside) {
                    spread_maxima(p, args->result + row + left, args->data + row + left, taken = inside,
                                  args->gradient + at, args->output + at);
                    continue;
                }
                const float count = p.averages ? counted(p.y, y, p.counts_padding) * counted(p.x, x, p.counts_padding) : 1;
                spread_window(p, args->result + plane * area, args->data + plane * area, top, left,
                              args->gradient[at] / count, args->output[at]);
                taken = 1;
            }
        }
}

KERNEL(pool_backward)
{
    run_ranges(args, spread_planes, args->planes, args->window.y.size * args->window.x.size);
}

#endif
