/* 3 x 3 convolution with a stride of 1, by Winograd's method. The output is cut into squares of m x m.
   Each of a square's (m + 2)^2 points is then a matrix multiplication of squares by channels with
   channels by filters. Vectors run along channels and filters. With a dilation of d, d x d squares are
   interleaved in one patch.

   The weights are transformed in each call, a panel at a time, so no copy of them is kept or can go
   stale. An infinity would become a NaN here, so a call reports whether all its sums were finite. */
#ifndef WINOGRAD_BLOCKS_H
#define WINOGRAD_BLOCKS_H

#include <stdatomic.h>

#include "tile.h"
#include "window.h"
#include "winograd_transforms.h"

enum { SLAB = 64, MOST_SQUARES = LANES == 16 ? 64 : 112, SLAB_PITCH = SLAB * PANEL_WIDTH + LINE };

typedef struct {
    Axis y, x;
    int64_t m, samples, groups, channels, filters; /* The last two are for the one group that it points to. */
    bool is_reversed; /* For the data's gradient: the weights are flipped, and have channels first. */
    const float *data;
    float *weight, *output; /* For the weight's gradient, the output's is read and that is written. */
    Epilogue epilogue;
    int64_t sample_parts, blocks_down, blocks_across, blocks;
    atomic_bool *overflowed;
} Winograd;

/* A range of samples, and of rows and columns of patches, that is transformed at once. */
typedef struct {
    const Winograd *w;
    bool adds; /* To the weight's gradient. */
    int64_t sample, samples, top, rows, left, columns, squares, channel_parts;
    float *points; /* By slab of channels, point, square and channel. */
    int64_t pitch; /* From one point to the next. */
} Block;

/* A rectangle of an image. Its staged copy has a vector of channels for each element. */
typedef struct {
    int64_t top, left, rows, columns;
} Area;

INLINE int64_t patch_side(const Winograd *w) { return w->m * w->y.dilate; }

INLINE Area area_of(const Block *b, int64_t y_size, int64_t x_size, int64_t y_pad, int64_t x_pad, int64_t halo)
{
    const int64_t m = patch_side(b->w), top = most(b->top * m - y_pad, 0), left = most(b->left * m - x_pad, 0);
    return (Area){top, left, most(least((b->top + b->rows) * m + halo - y_pad, y_size) - top, 0),
                  most(least((b->left + b->columns) * m + halo - x_pad, x_size) - left, 0)};
}

INLINE int64_t staged_floats(const Block *b)
{
    const int64_t side = patch_side(b->w), halo = 2 * b->w->y.dilate;
    return (b->rows * side + halo) * (b->columns * side + halo) * LANES;
}

static void stage(float *staged, const float *image, int64_t y_size, int64_t x_size, Area a, int64_t channels)
{
    const int64_t runs = a.columns == x_size ? 1 : a.rows, length = a.columns == x_size ? a.rows * x_size : a.columns;
    for (int64_t run = 0; run < runs; run++)
        transpose(staged + run * length * LANES, LANES, image + (a.top + run) * x_size + a.left, y_size * x_size,
                  channels, length, true);
}

INLINE bool is_inside(Area a, int64_t row, int64_t column)
{
    return (uint64_t)row < (uint64_t)a.rows && (uint64_t)column < (uint64_t)a.columns;
}

INLINE vec staged_at(const float *staged, Area a, int64_t row, int64_t column)
{
    return is_inside(a, row, column) ? load(staged + (row * a.columns + column) * LANES) : splat(0);
}

#define EACH_START(start, patches) \
    for (int64_t start = 0, phase = 0; start < (patches) * m * gap; start += ++phase < gap ? 1 : (phase = 0, (m - 1) * gap + 1))
#define EACH_SQUARE EACH_START(down, b->rows) EACH_START(across, b->columns)
#define POINT ((row * (m + 2) + column))
/* Defines a function that calls the body with `m` as a constant, and the dilation too if it is 1. */
#define FOR_EITHER_SIZE(name) \
    INLINE void name##_sized(const Block *b, int64_t number, const int m, const int64_t gap); \
    static void name(const void *job, int64_t number) \
    { \
        const Block *b = job; \
        if (b->w->y.dilate == 1) \
            b->w->m == 2 ? name##_sized(b, number, 2, 1) : name##_sized(b, number, 4, 1); \
        else \
            b->w->m == 2 ? name##_sized(b, number, 2, b->w->y.dilate) : name##_sized(b, number, 4, b->w->y.dilate); \
    } \
    INLINE void name##_sized(const Block *b, int64_t number, const int m, const int64_t gap)

/* A task has a cache line of channels. */
FOR_EITHER_SIZE(transform_channels)
{
    const Winograd *w = b->w;
    const Area a = area_of(b, w->y.size, w->x.size, w->y.pad, w->x.pad, 2 * gap);
    const int64_t top = b->top * m * gap - w->y.pad - a.top, left = b->left * m * gap - w->x.pad - a.left, pitch = b->pitch;
    const int64_t first = number * LINE, count = least(LINE, w->channels - first), size = staged_floats(b);
    float *staged = scratch(FOR_TASK, LINE / LANES * size);
    if (!staged)
        return;
    float *target = b->points + first / SLAB * (m + 2) * (m + 2) * pitch + first % SLAB;
    for (int64_t sample = b->sample; sample < b->sample + b->samples; sample++) {
        for (int64_t at = 0; at < count; at += LANES)
            stage(staged + at / LANES * size, w->data + (sample * w->groups * w->channels + first + at) * w->y.size * w->x.size,
                  w->y.size, w->x.size, a, least(LANES, count - at));
        EACH_SQUARE {
            for (int64_t at = 0; at < count; at += LANES)
                ON_BOTH_AXES(m + 2, m + 2, staged_at(staged + at / LANES * size, a, top + down + row * gap, left + across + column * gap),
                             transform_data(to, from, m), store(target + POINT * pitch + at, value));
            target += SLAB;
        }
    }
}

/* Transforms the weights of a slab of channels and a panel of filters. */
INLINE void transform_weights(const Winograd *w, float *panels, int64_t channel, int64_t depth, int64_t filter,
                              int64_t width, const int m)
{
    _Alignas(64) float taps[LANES * 9 * PANEL_WIDTH];
    const int64_t step = w->is_reversed ? -PANEL_WIDTH : PANEL_WIDTH;
    for (int64_t k = 0; k < depth; k++, panels += PANEL_WIDTH) {
        if (w->is_reversed && k % LANES == 0)
            for (int64_t each = 0; each < least(LANES, depth - k); each++)
                transpose(taps + each * 9 * PANEL_WIDTH, PANEL_WIDTH,
                          w->weight + ((channel + k + each) * w->filters + filter) * 9, 9, width, 9, true);
        else if (k % LANES == 0)
            transpose(taps, PANEL_WIDTH, w->weight + (filter * w->channels + channel + k) * 9, w->channels * 9, width,
                      9 * least(LANES, depth - k), true);
        const float *first = taps + (k % LANES * 9 + (w->is_reversed ? 8 : 0)) * PANEL_WIDTH;
        for (int64_t at = 0; at < width; at += LANES)
            ON_BOTH_AXES(3, m + 2, load(first + (row * 3 + column) * step + at), evaluate(to, from, 3, m),
                         store(panels + POINT * SLAB_PITCH + at, value));
    }
}

INLINE void note_overflow(const Winograd *w, vec sum)
{
    if (!isfinite(sum_of_lanes(sum)))
        *w->overflowed = true;
}

/* Writes the outputs of one sample and one vector of filters. */
INLINE void write_squares(const Block *b, const float *sums, int64_t pitch, float *staged, int64_t sample,
                          int64_t filter, const int m, const int64_t gap)
{
    const Winograd *w = b->w;
    const Epilogue *e = &w->epilogue;
    const Area a = area_of(b, w->y.steps, w->x.steps, 0, 0, 0);
    const int64_t filters = least(LANES, w->filters - filter), positions = w->y.steps * w->x.steps;
    const vec scale = e->scale ? load_first(e->scale + filter, filters) : splat(1);
    const vec shift = e->shift ? load_first(e->shift + filter, filters) : splat(-0.0f);
    const bool rectifies = !e->added && e->activation == RELU;
    const vec low = splat(rectifies ? 0 : -INFINITY);
    vec check = splat(0);
    EACH_SQUARE {
        ON_BOTH_AXES(m + 2, m, load(sums + POINT * pitch), recombine(to, from, m, m), {
            check += value;
            if (is_inside(a, down + row * gap, across + column * gap))
                store(staged + ((down + row * gap) * a.columns + across + column * gap) * LANES,
                      at_least(multiply_add(value, scale, shift), low));
        });
        sums += PANEL_WIDTH;
    }
    note_overflow(w, check);
    const bool is_wide = a.columns == w->x.steps;
    const int64_t length = is_wide ? a.rows * a.columns : a.columns;
    for (int64_t run = 0; run < (is_wide ? 1 : a.rows); run++) {
        const int64_t start = (sample * w->groups * w->filters + filter) * positions + (a.top + run) * w->x.steps + a.left;
        const Epilogue rest = {.added = e->added ? e->added + start : NULL,
                               .activation = rectifies ? IDENTITY : e->activation};
        transpose(w->output + start, positions, staged + run * length * LANES, LANES, length, filters, false);
        finish_rows(&rest, w->output + start, positions, filters, length);
    }
}

/* A task has a panel of filters. */
FOR_EITHER_SIZE(convolve_squares)
{
    const Winograd *w = b->w;
    const int64_t points = (m + 2) * (m + 2), pitch = b->squares * PANEL_WIDTH + (b->squares * PANEL_WIDTH % 32 ? 0 : LINE);
    const int64_t filter = number * PANEL_WIDTH, width = least(PANEL_WIDTH, w->filters - filter);
    float *panels = scratch(FOR_TASK, points * (SLAB_PITCH + pitch) + staged_floats(b));
    if (!panels)
        return;
    float *sums = panels + points * SLAB_PITCH, *staged = sums + points * pitch;
    for (int64_t k = 0; k < w->channels; k += SLAB) {
        Tile tile = {.a_step = 1, .depth = least(SLAB, w->channels - k), .width = round_up(width, LANES), .adds = k};
        transform_weights(w, panels, k, tile.depth, filter, width, m);
        const int64_t next = k + SLAB < w->channels ? k + SLAB : 0, ahead = next ? filter : filter + PANEL_WIDTH;
        const int64_t depth = least(SLAB, w->channels - next), across = least(PANEL_WIDTH, w->filters - ahead);
        const int64_t tiles = points * divide_up(b->squares, TILE_ROWS);
        if (across > 0 && w->is_reversed)
            tile.ahead[0] = ahead_of(w->weight + (next * w->filters + ahead) * 9, depth, across * 9, w->filters * 9, tiles);
        else if (across > 0)
            tile.ahead[0] = ahead_of(w->weight + (ahead * w->channels + next) * 9, across, depth * 9, w->channels * 9, tiles);
        for (int64_t point = 0; point < points; point++) {
            tile.b = panels + point * SLAB_PITCH;
            multiply_panel(&tile, (RowStarts){b->points + (k / SLAB * points + point) * b->pitch, SLAB, NULL},
                           (RowStarts){sums + point * pitch, PANEL_WIDTH, NULL}, b->squares);
        }
    }
    for (int64_t sample = 0; sample < b->samples; sample++)
        for (int64_t at = 0; at < width; at += LANES)
            write_squares(b, sums + sample * b->squares / b->samples * PANEL_WIDTH + at, pitch, staged,
                          b->sample + sample, filter + at, m, gap);
}

/* Sets or adds to the gradient of a slab of channels and a panel of filters. */
INLINE void write_weights(const Block *b, const float *sums, int64_t channel, int64_t depth, int64_t filter,
                          int64_t width, const int m)
{
    const Winograd *w = b->w;
    _Alignas(64) float taps[LANES * 9 * LANES], rows[LANES][LANES * 9];
    vec check = splat(0);
    for (int64_t at = 0; at < width; at += LANES)
        for (int64_t k = 0; k < depth; k += LANES) {
            const int64_t count = least(LANES, depth - k), filters = least(LANES, width - at), end = 9 * count;
            for (int64_t each = 0; each < count; each++)
                ON_BOTH_AXES(m + 2, 3, load(sums + POINT * SLAB_PITCH + (k + each) * PANEL_WIDTH + at),
                             recombine(to, from, 3, m),
                             (check += value, store(taps + (each * 9 + row * 3 + column) * LANES, value)));
            float *result = w->weight + ((filter + at) * w->channels + channel + k) * 9;
            transpose(b->adds ? rows[0] : result, b->adds ? LANES * 9 : w->channels * 9, taps, LANES, end, filters, false);
            for (int64_t row = 0; b->adds && row < filters; row++, result += w->channels * 9)
                finish(result, rows[row], end, 1, -0.0f, result, IDENTITY);
        }
    note_overflow(w, check);
}

/* A task has a panel of filters and some slabs of channels. */
FOR_EITHER_SIZE(differentiate_squares)
{
    const Winograd *w = b->w;
    const int64_t points = (m + 2) * (m + 2), pitch = b->squares * PANEL_WIDTH + (b->squares * PANEL_WIDTH % 32 ? 0 : LINE);
    const int64_t filter = number / b->channel_parts * PANEL_WIDTH, width = least(PANEL_WIDTH, w->filters - filter);
    float *sums = scratch(FOR_TASK, points * (SLAB_PITCH + pitch) + staged_floats(b));
    if (!sums)
        return;
    float *panels = sums + points * SLAB_PITCH, *staged = panels + points * pitch;
    const Area a = area_of(b, w->y.steps, w->x.steps, 0, 0, 0);
    for (int64_t sample = 0; sample < b->samples; sample++)
        for (int64_t at = 0; at < width; at += LANES) {
            const int64_t map = (b->sample + sample) * w->groups * w->filters + filter + at;
            stage(staged, w->output + map * w->y.steps * w->x.steps, w->y.steps, w->x.steps, a, least(LANES, width - at));
            float *target = panels + sample * b->squares / b->samples * PANEL_WIDTH + at;
            EACH_SQUARE {
                ON_BOTH_AXES(m, m + 2, staged_at(staged, a, down + row * gap, across + column * gap), evaluate(to, from, m, m),
                             store(target + POINT * pitch, value));
                target += PANEL_WIDTH;
            }
        }
    for (int64_t k = number % b->channel_parts * SLAB; k < w->channels; k += b->channel_parts * SLAB) {
        const int64_t channels = least(SLAB, w->channels - k), tiles = divide_up(channels, TILE_ROWS);
        Tile tile = {.a_step = SLAB, .depth = b->squares, .width = round_up(width, LANES)};
        tile.ahead[0] = ahead_of(w->weight + (filter * w->channels + k) * 9, width, channels * 9, w->channels * 9, points * tiles);
        for (int64_t point = 0; point < points; point++) {
            tile.b = panels + point * pitch;
            multiply_panel(&tile, (RowStarts){b->points + (k / SLAB * points + point) * b->pitch, 1, NULL},
                           (RowStarts){sums + point * SLAB_PITCH, PANEL_WIDTH, NULL}, channels);
        }
        write_weights(b, sums, k, channels, filter, width, m);
    }
}

/* Transforms the data of a block. Returns false if memory runs out. */
static bool start_block(Block *b, const Winograd *w, int64_t number)
{
    *b = (Block){.w = w};
    b->samples = cut(w->samples, w->sample_parts, number / w->blocks_across / w->blocks_down, &b->sample);
    b->rows = cut(divide_up(w->y.steps, patch_side(w)), w->blocks_down, number / w->blocks_across % w->blocks_down, &b->top);
    b->columns = cut(divide_up(w->x.steps, patch_side(w)), w->blocks_across, number % w->blocks_across, &b->left);
    b->squares = b->samples * b->rows * b->columns * w->y.dilate * w->y.dilate;
    b->pitch = b->squares * SLAB + LINE;
    b->points = scratch(FOR_CALL, divide_up(w->channels, SLAB) * (w->m + 2) * (w->m + 2) * b->pitch);
    if (b->points)
        run_tasks(transform_channels, b, divide_up(w->channels, LINE));
    return b->points;
}

#endif
