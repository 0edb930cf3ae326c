/* Convolution by im2col, for strides and for small images, whose positions alone would not fill the
   vectors. The windows of several samples become the columns of one matrix. */
#ifndef CONVOLUTION_UNFOLDED_H
#define CONVOLUTION_UNFOLDED_H

#include "product.h"
#include "window.h"

enum { UNFOLDED_FLOATS = 1 << 19, FEWEST_UNFOLDED_COLUMNS = 192 };

/* One group of some samples. The first two matrices have a column for each sample and position. */
typedef struct {
    ConvolutionSizes sizes;
    int64_t area, taps, positions, most_samples;
    int64_t group, sample, samples, columns;
    float *windows; /* A row for each channel and tap. */
    float *results; /* A row for each filter. */
    int32_t *places; /* For each tap and position, an element of the image, or -1 in the padding. */
    float *images, *maps; /* The data and the output, or their gradients. */
    Epilogue epilogue;
} Unfolding;

static bool start_unfolding(Unfolding *u, ConvolutionSizes sizes)
{
    const Axis y = sizes.window.y, x = sizes.window.x;
    u->sizes = sizes, u->area = y.size * x.size, u->taps = y.kernel * x.kernel, u->positions = y.steps * x.steps;
    const int64_t rows = sizes.channels * u->taps;
    const int64_t columns = most(UNFOLDED_FLOATS / (rows + sizes.filters), FEWEST_UNFOLDED_COLUMNS);
    u->most_samples = even_part(sizes.samples, most(columns / u->positions, 1));
    const int64_t width = u->most_samples * u->positions;
    if (!(u->windows = scratch(FOR_CALL, (rows + sizes.filters) * width + u->taps * u->positions)))
        return false;
    u->results = u->windows + rows * width;
    int32_t *place = u->places = (int32_t *)(u->results + sizes.filters * width);
    for (int64_t tap = 0; tap < u->taps; tap++)
        for (int64_t step = 0; step < y.steps; step++) {
            const int64_t row = step * y.stride + tap / x.kernel * y.dilate - y.pad;
            int64_t column = tap % x.kernel * x.dilate - x.pad;
            for (int64_t at = 0; at < x.steps; at++, column += x.stride) {
                const bool exists = (uint64_t)row < (uint64_t)y.size && (uint64_t)column < (uint64_t)x.size;
                *place++ = exists ? (int32_t)(row * x.size + column) : -1;
            }
        }
    u->group = u->sample = u->samples = 0;
    return true;
}

static bool next_unfolding(Unfolding *u)
{
    if ((u->sample += u->samples) == u->sizes.samples)
        u->sample = 0, u->group++;
    u->samples = least(u->most_samples, u->sizes.samples - u->sample);
    u->columns = u->samples * u->positions;
    return u->group < u->sizes.groups;
}

/* The number of a channel's or a filter's plane in its whole array. */
INLINE int64_t plane_number(const Unfolding *u, int64_t sample, int64_t count, int64_t channel)
{
    return ((u->sample + sample) * u->sizes.groups + u->group) * count + channel;
}

INLINE float kept_if(float x, bool keeps)
{
    union { float real; uint32_t bits; } value = {x};
    value.bits &= -(uint32_t)keeps;
    return value.real;
}

INLINE void move_windows(const Unfolding *u, int64_t begin, int64_t end, const bool back)
{
    const int64_t positions = u->positions;
    for (int64_t channel = begin; channel < end; channel++)
        for (int64_t sample = 0; sample < u->samples; sample++) {
            float *image = u->images + plane_number(u, sample, u->sizes.channels, channel) * u->area;
            float *run = u->windows + channel * u->taps * u->columns + sample * positions;
            const int32_t *place = u->places;
            if (back)
                memset(image, 0, (size_t)u->area * sizeof *image);
            for (int64_t tap = 0; tap < u->taps; tap++, run += u->columns, place += positions)
                for (int64_t at = 0; at < positions; at++)
                    if (!back) /* Without a branch, which the edges would mispredict. */
                        run[at] = kept_if(image[most(place[at], 0)], place[at] >= 0);
                    else if (place[at] >= 0)
                        image[place[at]] += run[at];
        }
}

/* With rows of a few positions or more, a vector at a time. */
static void unfold_rows(const Unfolding *u, int64_t begin, int64_t end)
{
    const Axis y = u->sizes.window.y, x = u->sizes.window.x;
    for (int64_t step = 0; step < x.steps; step += LANES)
        for (int64_t column = 0; column < x.kernel; column++) {
            const Tap tap = tap_at(x, step, column);
            for (int64_t channel = begin; channel < end; channel++)
                for (int64_t sample = 0; sample < u->samples; sample++) {
                    const float *image = u->images + plane_number(u, sample, u->sizes.channels, channel) * u->area;
                    for (int64_t line = 0; line < y.kernel; line++) {
                        const int64_t number = (channel * y.kernel + line) * x.kernel + column;
                        float *run = u->windows + number * u->columns + sample * u->positions + step;
                        int64_t row = line * y.dilate - y.pad;
                        for (int64_t count = 0; count < y.steps; count++, row += y.stride, run += x.steps) {
                            const bool exists = (uint64_t)row < (uint64_t)y.size;
                            store_first(run, exists ? read_tap(&tap, image + row * x.size) : splat(0), x.steps - step);
                        }
                    }
                }
        }
}

static void unfold_channels(const void *job, int64_t begin, int64_t end)
{
    const Unfolding *u = job;
    const Axis x = u->sizes.window.x;
    x.steps >= 4 && x.stride <= 2 ? unfold_rows(u, begin, end) : move_windows(u, begin, end, false);
}

static void fold_channels(const void *u, int64_t begin, int64_t end) { move_windows(u, begin, end, true); }

static void gather_filters(const void *job, int64_t first, int64_t last)
{
    const Unfolding *u = job;
    for (int64_t filter = first, end = u->positions; filter < last; filter++)
        for (int64_t sample = 0; sample < u->samples; sample++) {
            const float *map = u->maps + plane_number(u, sample, u->sizes.filters, filter) * end;
            for (int64_t at = 0; at < end; at += LANES)
                WRITE(u->results + filter * u->columns + sample * end, READ(map));
        }
}

static void scatter_filters(const void *job, int64_t first, int64_t last)
{
    const Unfolding *u = job;
    for (int64_t filter = first; filter < last; filter++)
        for (int64_t sample = 0; sample < u->samples; sample++) {
            const int64_t start = plane_number(u, sample, u->sizes.filters, filter) * u->positions;
            const Epilogue e = epilogue_from(&u->epilogue, u->group * u->sizes.filters + filter, 0, start);
            finish(u->maps + start, u->results + filter * u->columns + sample * u->positions, u->positions,
                   e.scale ? *e.scale : 1, e.shift ? *e.shift : -0.0f, e.added, e.activation);
        }
}

static void convolve_unfolded(const convolve_args *args)
{
    Unfolding u = {.images = (float *)args->data, .maps = args->output, .epilogue = epilogue_of(args)};
    if (!start_unfolding(&u, args->sizes))
        return;
    const int64_t filters = u.sizes.filters, depth = u.sizes.channels * u.taps;
    while (next_unfolding(&u)) {
        run_ranges(&u, unfold_channels, u.sizes.channels, u.taps * u.columns);
        Product p = {.c = u.results, .a = args->weight + u.group * filters * depth, .b = u.windows, .rows = filters,
                     .columns = u.columns, .depth = depth, .a_row_step = depth, .a_step = 1, .b_step = u.columns,
                     .b_column_step = 1, .c_step = u.columns};
        if (u.samples == 1) { /* The product then has the output's layout. */
            const int64_t start = plane_number(&u, 0, filters, 0) * u.positions;
            p.c = u.maps + start, p.epilogue = epilogue_from(&u.epilogue, u.group * filters, 0, start);
        }
        multiply(p);
        if (u.samples > 1)
            run_ranges(&u, scatter_filters, filters, u.columns);
    }
}

static void unfolded_data_gradient(const convolve_backward_data_args *args)
{
    Unfolding u = {.images = args->result, .maps = (float *)args->gradient};
    if (!start_unfolding(&u, args->sizes))
        return;
    const int64_t filters = u.sizes.filters, rows = u.sizes.channels * u.taps;
    while (next_unfolding(&u)) {
        run_ranges(&u, gather_filters, filters, u.columns);
        multiply((Product){.c = u.windows, .a = args->weight + u.group * filters * rows, .b = u.results,
                           .rows = rows, .columns = u.columns, .depth = filters, .a_row_step = 1, .a_step = rows,
                           .b_step = u.columns, .b_column_step = 1, .c_step = u.columns});
        run_ranges(&u, fold_channels, u.sizes.channels, u.taps * u.columns);
    }
}

static void unfolded_weight_gradient(const convolve_backward_weight_args *args)
{
    Unfolding u = {.images = (float *)args->data, .maps = (float *)args->gradient};
    if (!start_unfolding(&u, args->sizes))
        return;
    const int64_t filters = u.sizes.filters, columns = u.sizes.channels * u.taps;
    while (next_unfolding(&u)) {
        run_ranges(&u, gather_filters, filters, u.columns);
        run_ranges(&u, unfold_channels, u.sizes.channels, u.taps * u.columns);
        multiply((Product){.c = args->result + u.group * filters * columns, .a = u.results, .b = u.windows,
                           .rows = filters, .columns = columns, .depth = u.columns, .a_row_step = u.columns,
                           .a_step = 1, .b_step = 1, .b_column_step = u.columns, .c_step = columns,
                           .adds = u.sample > 0});
    }
}

#endif
