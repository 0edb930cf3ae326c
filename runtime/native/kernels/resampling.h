/* Resizes images, one axis after the other. */
#ifndef RESAMPLING_H
#define RESAMPLING_H

#include "elementwise.h"

/* For each tap, and each new position along an axis: an old position, and its weight. */
typedef struct {
    const int32_t *places;
    const float *weights;
    int64_t taps, size, new_size;
} Taps;

static void resample_columns(float *to, const float *from, Taps x, int64_t rows)
{
    for (int64_t row = 0, end = x.new_size; row < rows; row++, to += end, from += x.size)
        for (int64_t at = 0; at < end; at += LANES) {
            vec sum = splat(-0.0f);
            for (int64_t tap = 0; tap < x.taps * end; tap += end) {
                const int32_t *places = x.places + tap + at;
                const int64_t last = end - at - 1;
#define PAIR_OF_PLACES(i) from[places[least(2 * i, last)]], from[places[least(2 * i + 1, last)]]
#define PAIR_OF_WHOLE(i) from[places[2 * i]], from[places[2 * i + 1]]
                const vec old = last >= LANES - 1 ? (vec){EACH_PAIR(PAIR_OF_WHOLE)} : (vec){EACH_PAIR(PAIR_OF_PLACES)};
                const vec weight = READ(x.weights + tap);
                sum = choose(weight != 0, multiply_add(old, weight, sum), sum);
            }
            WRITE(to, sum);
        }
}

static void resample_rows(float *to, const float *from, Taps y, int64_t end)
{
    for (int64_t row = 0; row < y.new_size; row++, to += end) {
        bool adds = false;
        for (int64_t tap = row; tap < y.taps * y.new_size; tap += y.new_size) {
            if (y.weights[tap] != 0)
                finish(to, from + y.places[tap] * end, end, y.weights[tap], -0.0f, adds ? to : NULL, IDENTITY), adds = true;
        }
        if (!adds)
            memset(to, 0, (size_t)end * sizeof *to);
    }
}

/* Columns are slower, so they are resampled where the rows are fewer. */
static void resample_planes(const void *job, int64_t first, int64_t last)
{
    const resample_args own = *(const resample_args *)job;
    const Taps y = {(const int32_t *)own.row_places, own.row_weights, own.row_taps, own.height, own.new_height};
    const Taps x = {(const int32_t *)own.column_places, own.column_weights, own.column_taps, own.width, own.new_width};
    const bool grows = y.new_size > y.size;
    float *between = scratch(FOR_TASK, grows ? y.size * x.new_size : y.new_size * x.size);
    for (int64_t plane = first; between && plane < last; plane++) {
        const float *from = own.data + plane * y.size * x.size;
        float *to = own.output + plane * y.new_size * x.new_size;
        if (grows)
            resample_columns(between, from, x, y.size), resample_rows(to, between, y, x.new_size);
        else
            resample_rows(between, from, y, x.size), resample_columns(to, between, x, y.new_size);
    }
}

KERNEL(resample)
{
    run_ranges(args, resample_planes, args->planes, args->height * args->width + args->new_height * args->new_width);
}

#endif
