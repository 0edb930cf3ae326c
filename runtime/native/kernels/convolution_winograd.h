/* 3 x 3 convolution with a stride of 1, by Winograd's method. The output is cut into squares of m x m.
   Each of a square's (m + 2)^2 points is then a matrix multiplication of squares by channels with
   channels by filters. Vectors run along channels and filters.

   The weights are transformed in each call, a panel at a time, so no copy of them is kept or can go
   stale. An infinity would become a NaN here, so a call reports whether all its sums were finite. */
#ifndef CONVOLUTION_WINOGRAD_H
#define CONVOLUTION_WINOGRAD_H

#include <stdatomic.h>

#include "tile.h"
#include "window.h"
#include "winograd_transforms.h"

enum { SLAB = 64, FEWEST_SQUARES = 28, MOST_SQUARES = LANES == 16 ? 64 : 112, SLAB_PITCH = SLAB * PANEL_WIDTH + LINE };
enum { MOST_PARTED_WEIGHTS = 256 * 256 };

typedef struct {
    Axis y, x;
    int64_t m, samples, channels, filters;
    bool is_reversed; /* For the data's gradient: the weights are flipped, and have channels first. */
    const float *data;
    float *weight, *output; /* For the weight's gradient, the output's is read and that is written. */
    Epilogue epilogue;
    int64_t sample_parts, blocks_down, blocks_across, blocks;
    atomic_bool *overflowed;
} Winograd;

/* A range of samples, and of rows and columns of squares, that is transformed at once. */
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

INLINE Area area_of(const Block *b, int64_t y_size, int64_t x_size, int64_t y_pad, int64_t x_pad, int64_t halo)
{
    const int64_t m = b->w->m, top = most(b->top * m - y_pad, 0), left = most(b->left * m - x_pad, 0);
    return (Area){top, left, most(least((b->top + b->rows) * m + halo - y_pad, y_size) - top, 0),
                  most(least((b->left + b->columns) * m + halo - x_pad, x_size) - left, 0)};
}

INLINE int64_t staged_floats(const Block *b)
{
    return (b->rows * b->w->m + 2) * (b->columns * b->w->m + 2) * LANES;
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

#define EACH_SQUARE \
    for (int64_t down = 0; down < b->rows * m; down += m) \
        for (int64_t across = 0; across < b->columns * m; across += m)
#define POINT ((row * (m + 2) + column))
/* Defines a function that calls the body with `m` as a constant. */
#define FOR_EITHER_SIZE(name) \
    INLINE void name##_sized(const Block *b, int64_t number, const int m); \
    static void name(const void *b, int64_t number) \
    { \
        ((const Block *)b)->w->m == 2 ? name##_sized(b, number, 2) : name##_sized(b, number, 4); \
    } \
    INLINE void name##_sized(const Block *b, int64_t number, const int m)

/* A task has a cache line of channels. */
FOR_EITHER_SIZE(transform_channels)
{
    const Winograd *w = b->w;
    const Area a = area_of(b, w->y.size, w->x.size, w->y.pad, w->x.pad, 2);
    const int64_t top = b->top * m - w->y.pad - a.top, left = b->left * m - w->x.pad - a.left, pitch = b->pitch;
    const int64_t first = number * LINE, count = least(LINE, w->channels - first), size = staged_floats(b);
    float *staged = scratch(FOR_TASK, LINE / LANES * size);
    if (!staged)
        return;
    float *target = b->points + first / SLAB * (m + 2) * (m + 2) * pitch + first % SLAB;
    for (int64_t sample = b->sample; sample < b->sample + b->samples; sample++) {
        for (int64_t at = 0; at < count; at += LANES)
            stage(staged + at / LANES * size, w->data + (sample * w->channels + first + at) * w->y.size * w->x.size,
                  w->y.size, w->x.size, a, least(LANES, count - at));
        EACH_SQUARE {
            for (int64_t at = 0; at < count; at += LANES)
                ON_BOTH_AXES(m + 2, m + 2, staged_at(staged + at / LANES * size, a, top + down + row, left + across + column),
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
                          int64_t filter, const int m)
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
            if (is_inside(a, down + row, across + column))
                store(staged + ((down + row) * a.columns + across + column) * LANES,
                      at_least(multiply_add(value, scale, shift), low));
        });
        sums += PANEL_WIDTH;
    }
    note_overflow(w, check);
    const bool is_wide = a.columns == w->x.steps;
    const int64_t length = is_wide ? a.rows * a.columns : a.columns;
    for (int64_t run = 0; run < (is_wide ? 1 : a.rows); run++) {
        const int64_t start = (sample * w->filters + filter) * positions + (a.top + run) * w->x.steps + a.left;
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
            write_squares(b, sums + sample * b->rows * b->columns * PANEL_WIDTH + at, pitch, staged,
                          b->sample + sample, filter + at, m);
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
            const int64_t map = (b->sample + sample) * w->filters + filter + at;
            stage(staged, w->output + map * w->y.steps * w->x.steps, w->y.steps, w->x.steps, a, least(LANES, width - at));
            float *target = panels + sample * b->rows * b->columns * PANEL_WIDTH + at;
            EACH_SQUARE {
                ON_BOTH_AXES(m, m + 2, staged_at(staged, a, down + row, across + column), evaluate(to, from, m, m),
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
    b->rows = cut(divide_up(w->y.steps, w->m), w->blocks_down, number / w->blocks_across % w->blocks_down, &b->top);
    b->columns = cut(divide_up(w->x.steps, w->m), w->blocks_across, number % w->blocks_across, &b->left);
    b->squares = b->samples * b->rows * b->columns;
    b->pitch = b->squares * SLAB + LINE;
    b->points = scratch(FOR_CALL, divide_up(w->channels, SLAB) * (w->m + 2) * (w->m + 2) * b->pitch);
    if (b->points)
        run_tasks(transform_channels, b, divide_up(w->channels, LINE));
    return b->points;
}

static void convolve_block(const void *job, int64_t number)
{
    const Winograd *w = job;
    Block b;
    if (start_block(&b, w, number))
        run_tasks(convolve_squares, &b, divide_up(w->filters, PANEL_WIDTH));
}

/* The work for each pair of a channel and a filter, in multiplications. */
INLINE int64_t winograd_cost(Axis y, Axis x, int64_t samples, int64_t m)
{
    const int64_t squares = samples * divide_up(y.steps, m) * divide_up(x.steps, m);
    return (m + 2) * (m + 2) * (squares + 5 * divide_up(squares, MOST_SQUARES));
}

/* Whether these keep all threads busy. Otherwise the threads share each block. */
INLINE bool gives_whole_blocks(int64_t blocks) { return blocks % thread_count() == 0 || blocks > 6 * thread_count(); }

static Winograd winograd_of(Axis y, Axis x, int64_t samples, int64_t channels, int64_t filters, atomic_bool *overflowed)
{
    const int64_t m = winograd_cost(y, x, samples, 4) < winograd_cost(y, x, samples, 2) ? 4 : 2;
    Winograd w = {y, x, m, samples, channels, filters, .overflowed = overflowed};
    const int64_t down = divide_up(y.steps, m), across = divide_up(x.steps, m);
    w.blocks_across = divide_up(across, MOST_SQUARES);
    const int64_t columns = divide_up(across, w.blocks_across);
    w.blocks_down = divide_up(down, MOST_SQUARES / columns);
    w.sample_parts = divide_up(samples, MOST_SQUARES / (columns * divide_up(down, w.blocks_down)));
    /* Smaller blocks transform the weights more often, but threads that share one exchange its points. */
    const int64_t fewest = filters <= 128 ? FEWEST_SQUARES : 2 * FEWEST_SQUARES;
    for (int64_t parts = w.sample_parts, rows = w.blocks_down; rows <= down; parts < samples ? parts++ : rows++) {
        const int64_t blocks = parts * rows * w.blocks_across;
        if (samples * down * across < fewest * blocks)
            break;
        if (gives_whole_blocks(blocks)) {
            w.sample_parts = parts, w.blocks_down = rows;
            break;
        }
    }
    w.blocks = w.sample_parts * w.blocks_down * w.blocks_across;
    return w;
}

static bool convolve_blocks(const Winograd *w)
{
    if (gives_whole_blocks(w->blocks))
        run_tasks(convolve_block, w, w->blocks);
    else
        for (int64_t number = 0; number < w->blocks; number++)
            convolve_block(w, number);
    return !*w->overflowed;
}

static bool convolve_winograd(const convolve_args *args)
{
    const ConvolutionSizes s = args->sizes;
    Winograd w = winograd_of(s.window.y, s.window.x, s.samples, s.channels, s.filters, &(atomic_bool){false});
    w.data = args->data, w.weight = (float *)args->weight, w.output = args->output, w.epilogue = epilogue_of(args);
    return convolve_blocks(&w);
}

static bool winograd_data_gradient(const convolve_backward_data_args *args)
{
    const ConvolutionSizes s = args->sizes;
    Winograd w = winograd_of(reversed_axis(s.window.y), reversed_axis(s.window.x), s.samples, s.filters, s.channels,
                             &(atomic_bool){false});
    w.data = args->gradient, w.weight = (float *)args->weight, w.output = args->result, w.is_reversed = true;
    return convolve_blocks(&w);
}

/* The weight's gradient is summed in parts, each over some of the blocks. */
typedef struct {
    Winograd w;
    int64_t parts, size;
    float *others; /* The sums of the parts after the first. */
} WeightParts;

static void differentiate_blocks(const void *job, int64_t part)
{
    const WeightParts *p = job;
    Winograd w = p->w;
    w.weight = part ? p->others + (part - 1) * p->size : w.weight;
    const int64_t panels = divide_up(w.filters, PANEL_WIDTH), sharing = p->parts > 1 ? 1 : thread_count();
    Block b;
    for (int64_t first, count = cut(w.blocks, p->parts, part, &first), at = 0; at < count && start_block(&b, &w, first + at); at++) {
        b.adds = at, b.channel_parts = least(divide_up(sharing, panels), divide_up(w.channels, SLAB));
        run_tasks(differentiate_squares, &b, panels * b.channel_parts);
    }
}

static void total_weight_parts(const void *job, int64_t begin, int64_t end)
{
    const WeightParts *p = job;
    for (int64_t part = 1; part < p->parts; part++)
        finish(p->w.weight + begin, p->others + (part - 1) * p->size + begin, end - begin, 1, -0.0f, p->w.weight + begin, IDENTITY);
}

/* With few weights, each thread sums its own blocks. With many, the threads share each block. */
static bool winograd_weight_gradient(const convolve_backward_weight_args *args)
{
    const ConvolutionSizes s = args->sizes;
    Winograd w = winograd_of(s.window.y, s.window.x, s.samples, s.channels, s.filters, &(atomic_bool){false});
    w.data = args->data, w.weight = args->result, w.output = (float *)args->gradient;
    const bool is_parted = gives_whole_blocks(w.blocks) && s.channels * s.filters <= MOST_PARTED_WEIGHTS;
    WeightParts p = {w, is_parted ? thread_count() : 1, 9 * s.channels * s.filters, NULL};
    if (p.parts > 1 && !(p.others = scratch(FOR_THREAD, (p.parts - 1) * p.size)))
        return true;
    run_tasks(differentiate_blocks, &p, p.parts);
    if (p.parts > 1)
        run_ranges(&p, total_weight_parts, p.size, p.parts);
    return !*w.overflowed;
}

#endif
