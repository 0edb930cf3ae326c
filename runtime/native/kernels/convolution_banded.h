/* Any 2-D convolution, as an implicit matrix multiplication, whose rows are found through a table.

   For a band of output rows, each input channel is copied once for each column of the kernel,
   shifted and cropped to the output's width. The inputs that one kernel element (a tap) reads over
   the whole band are then contiguous in such a plane. This copies a fraction of what im2col
   would. */
#ifndef CONVOLUTION_BANDED_H
#define CONVOLUTION_BANDED_H

#include "tile.h"
#include "window.h"

enum { BAND_FLOATS = 1 << 16, FEWEST_PACKING_FILTERS = 24, FEWEST_TRANSPOSING_POSITIONS = 128 };

typedef struct {
    const void *args;
    Axis y, x;
    int64_t samples, groups, channels, filters; /* The last two are for one group. */
    int64_t depth, positions, phases, phase_rows, halo, band_rows, bands, plane, filter_parts, parts;
    int64_t *taps; /* The offset in the planes of each tap's inputs. */
    float *partial_sums;
} Convolution;

static Convolution convolution_of(const void *args, ConvolutionSizes sizes, int64_t wanted_tasks)
{
    Convolution v = {.args = args, .y = sizes.window.y, .x = sizes.window.x, .samples = sizes.samples,
                     .groups = sizes.groups, .channels = sizes.channels, .filters = sizes.filters};
    int64_t reach = (v.y.kernel - 1) * v.y.dilate;
    v.depth = v.channels * v.y.kernel * v.x.kernel;
    v.positions = v.y.steps * v.x.steps;
    /* With a stride, rows that are a stride apart share a plane. */
    v.phases = least(v.y.stride, reach + 1);
    v.halo = reach / v.y.stride;
    int64_t fitting = BAND_FLOATS / (v.channels * v.phases * v.x.kernel * v.x.steps) - v.halo;
    int64_t sharing = divide_up(v.y.steps, divide_up(wanted_tasks, v.samples * v.groups));
    int64_t filling = divide_up(3 * PANEL_WIDTH, v.x.steps);
    v.band_rows = even_part(v.y.steps, most(least(fitting, sharing), filling));
    v.bands = divide_up(v.y.steps, v.band_rows);
    /* With wide gaps in the kernel, a plane for each of its rows is less to copy. */
    v.phase_rows = 1;
    if (v.y.kernel * v.band_rows < v.phases * (v.band_rows + v.halo))
        v.phases = v.y.kernel, v.phase_rows = v.y.dilate, v.halo = 0;
    v.plane = round_up((v.band_rows + v.halo) * v.x.steps, LANES) + LANES;
    return v;
}

static int64_t planes_size(const Convolution *v)
{
    return v->channels * v->phases * v->x.kernel * v->plane;
}

/* Fills in the table of taps, and makes room for `extra` floats of partial sums. */
static bool locate_taps(Convolution *v, int64_t extra)
{
    int64_t table = round_up(2 * v->depth, 16);
    float *memory = scratch(FOR_CALL, table + extra);
    if (!memory)
        return false;
    int64_t *tap = v->taps = (int64_t *)memory, area = v->y.kernel * v->x.kernel;
    v->partial_sums = memory + table;
    for (int64_t row = 0; row < v->y.kernel * v->y.dilate; row += v->y.dilate) {
        const int64_t phase = v->halo ? row % v->y.stride : row / v->phase_rows, line = v->halo ? row / v->y.stride : 0;
        for (int64_t column = 0; column < v->x.kernel; column++)
            *tap++ = (phase * v->x.kernel + column) * v->plane + line * v->x.steps;
    }
    for (; tap < v->taps + v->depth; tap++)
        *tap = tap[-area] + v->phases * v->x.kernel * v->plane;
    return true;
}

/* `move_planes` for a stride of 1 along long rows, which it takes one after another. */
INLINE void move_long_rows(const Convolution *v, float *planes, float *image, int64_t first_row, int64_t held,
                           const bool back)
{
    const Axis x = v->x, y = v->y;
    for (int64_t channel = 0; channel < v->channels; channel++, image += y.size * x.size)
        for (int64_t phase = 0; phase < v->phases; phase++)
            for (int64_t shift = -x.pad; shift < x.kernel * x.dilate - x.pad; shift += x.dilate, planes += v->plane) {
                const int64_t begin = least(most(-shift, 0), x.steps), end = most(least(x.size - shift, x.steps), begin);
                int64_t row = first_row * y.stride + phase * v->phase_rows - y.pad;
                for (float *run = planes; run < planes + held * x.steps; run += x.steps, row += y.stride) {
                    const bool exists = (uint64_t)row < (uint64_t)y.size;
                    float *source = image + row * x.size + shift;
                    /* What a vector writes past its part is overwritten by the next. */
                    for (int64_t at = 0; !back && at < (exists ? begin : x.steps); at += LANES)
                        store(run + at, splat(0));
                    if (!exists)
                        continue;
                    EACH_VECTOR
                        back ? WRITE(source, READ(source) + load(run + at)) : store(run + at, READ(source));
                    for (int64_t at = end; !back && at < x.steps; at += LANES)
                        store(run + at, splat(0));
                }
            }
}

/* Copies one group's input into the planes, or adds the planes back onto it. */
INLINE void move_planes(const Convolution *v, float *planes, float *image, int64_t first_row,
                        int64_t rows, const bool back)
{
    const Axis x = v->x, y = v->y;
    const int64_t plane = v->plane, channels = v->channels, phases = v->phases, held = rows + v->halo;
    if (x.stride == 1 && x.steps >= 4 * LANES) {
        move_long_rows(v, planes, image, first_row, held, back);
        return;
    }
    /* Right to left, so that what a partial last vector writes into the next row is overwritten. */
    for (int64_t step = (x.steps - 1) / LANES * LANES; step >= 0; step -= LANES)
        for (int64_t column = 0; column < x.kernel; column++) {
            const Tap tap = tap_at(x, step, column);
            for (int64_t channel = 0; channel < channels; channel++)
                for (int64_t phase = 0; phase < phases; phase++) {
                    float *run = planes + ((channel * phases + phase) * x.kernel + column) * plane + step;
                    float *source = image + channel * y.size * x.size;
                    int64_t row = first_row * y.stride + phase * v->phase_rows - y.pad;
                    for (int64_t count = 0; count < held; count++, row += y.stride, run += x.steps) {
                        bool exists = (uint64_t)row < (uint64_t)y.size;
                        if (!back)
                            store(run, exists ? read_tap(&tap, source + row * x.size) : splat(0));
                        else if (exists)
                            add_to_tap(&tap, source + row * x.size, load(run));
                    }
                }
        }
}

static void fill_planes(const Convolution *v, float *planes, const float *image, int64_t first_row,
                        int64_t rows)
{
    move_planes(v, planes, (float *)image, first_row, rows, false);
    /* Whole vectors are read past a plane's end. Stale bits there could be slow subnormals. */
    for (float *end = planes + (rows + v->halo) * v->x.steps; end < planes + planes_size(v); end += v->plane)
        store(end, splat(0));
}

static int64_t image_size(const Convolution *v)
{
    return v->channels * v->y.size * v->x.size;
}

static void pack_taps(Tile *tile, float *panel)
{
    const float *planes = tile->b;
    const int64_t *taps = tile->b_rows, depth = tile->depth, width = tile->width;
    tile->b = panel, tile->b_rows = NULL;
    for (int64_t k = 0; k < depth; k++, panel += PANEL_WIDTH)
        UNROLLED for (int at = 0; at < PANEL_WIDTH; at += LANES)
            if (at < width)
                store(panel + at, load(planes + taps[k] + at));
}

static void convolve_band(const void *job, int64_t number)
{
    const Convolution *v = job;
    const convolve_args *args = v->args;
    float *panel = scratch(FOR_TASK, PANEL_FLOATS + planes_size(v));
    if (!panel)
        return;
    float *planes = panel + PANEL_FLOATS;
    int64_t part = number % v->filter_parts, band = number / v->filter_parts % v->bands;
    int64_t image = number / v->filter_parts / v->bands;
    int64_t first_row = band * v->band_rows, rows = least(v->band_rows, v->y.steps - first_row);
    int64_t skipped = v->filters * part / v->filter_parts;
    int64_t filters = v->filters * (part + 1) / v->filter_parts - skipped;
    int64_t filter = image % v->groups * v->filters + skipped, length = rows * v->x.steps;
    int64_t start = (image * v->filters + skipped) * v->positions + first_row * v->x.steps;
    fill_planes(v, planes, args->data + image * image_size(v), first_row, rows);
    const Epilogue epilogue = epilogue_of(args);
    /* A tap's inputs straddle cache lines, so enough filters repay copying them to a panel. */
    const bool packs = filters >= FEWEST_PACKING_FILTERS;
    int64_t depth = even_part(v->depth, packs ? PANEL_DEPTH : 4 * PANEL_DEPTH);
    int64_t width = round_up(even_part(length, PANEL_WIDTH), LANES);
    for (int64_t k = 0; k < v->depth; k += depth)
        for (int64_t at = 0; at < length; at += width) {
            const Epilogue own = epilogue_from(&epilogue, filter, 0, start + at);
            Tile tile = {.b = planes + at, .b_rows = v->taps + k, .a_step = 1, .adds = k > 0,
                         .depth = least(depth, v->depth - k), .width = least(width, length - at),
                         .epilogue = k + depth >= v->depth && !is_empty(&own) ? &own : NULL};
            if (packs)
                pack_taps(&tile, panel);
            multiply_panel(&tile, (RowStarts){(float *)args->weight + filter * v->depth + k, v->depth, NULL},
                           (RowStarts){args->output + start + at, v->positions, NULL}, filters);
        }
}

static void convolve_banded(const convolve_args *args)
{
    Convolution v = convolution_of(args, args->sizes, thread_count());
    int64_t tasks = v.samples * v.groups * v.bands;
    v.filter_parts = least(divide_up(thread_count(), tasks), divide_up(v.filters, 2 * TILE_ROWS));
    if (locate_taps(&v, 0))
        run_tasks(convolve_band, &v, tasks * v.filter_parts);
}

/* A task has a part of the channels of one image, as a convolution of its own. */
static void spread_image(const void *job, int64_t number)
{
    const Convolution *whole = job;
    const convolve_backward_data_args *args = whole->args;
    const int64_t image = number / whole->parts, area = whole->y.kernel * whole->x.kernel;
    Convolution own = *whole, *v = &own;
    int64_t channel;
    own.channels = cut(whole->channels, whole->parts, number % whole->parts, &channel);
    const int64_t taps = v->channels * area, pitch = round_up(v->filters, LINE) | LINE;
    const bool transposes = v->positions >= FEWEST_TRANSPOSING_POSITIONS;
    float *memory = scratch(FOR_TASK, PANEL_FLOATS + transposes * taps * pitch + planes_size(v));
    if (!memory)
        return;
    float *planes = memory + PANEL_FLOATS + transposes * taps * pitch;
    float *result = args->result + image * image_size(whole) + channel * v->y.size * v->x.size;
    RowStarts weights = {(float *)args->weight + image % v->groups * v->filters * v->depth + channel * area, 1, NULL};
    if (transposes) {
        transpose(memory + PANEL_FLOATS, pitch, weights.first, v->depth, v->filters, taps, true);
        weights = (RowStarts){memory + PANEL_FLOATS, pitch, NULL};
    }
    const int64_t depth = even_part(v->filters, PANEL_DEPTH), step = transposes ? 1 : v->depth;
    memset(result, 0, (size_t)image_size(v) * sizeof *result);
    for (int64_t first_row = 0; first_row < v->y.steps; first_row += v->band_rows) {
        int64_t rows = least(v->band_rows, v->y.steps - first_row), length = rows * v->x.steps;
        const float *gradient = args->gradient + image * v->filters * v->positions + first_row * v->x.steps;
        memset(planes, 0, (size_t)planes_size(v) * sizeof *planes);
        for (int64_t k = 0; k < v->filters; k += depth)
            for (int64_t at = 0; at < length; at += PANEL_WIDTH) {
                Tile tile = {.a_step = step, .adds = true, .depth = least(depth, v->filters - k),
                             .width = least(PANEL_WIDTH, length - at)};
                pack_panel(&tile, memory, gradient + k * v->positions + at, v->positions, 1);
                multiply_panel(&tile, (RowStarts){weights.first + k * step, weights.distance, NULL},
                               (RowStarts){planes + at, 0, v->taps}, taps);
            }
        move_planes(v, planes, result, first_row, rows, true);
    }
}

static void banded_data_gradient(const convolve_backward_data_args *args)
{
    Convolution v = convolution_of(args, args->sizes, 1);
    /* A part's weights stay in the L2 cache, as long as its taps repay packing the gradient. */
    const int64_t fitting = least(divide_up(v.depth * v.filters, BAND_FLOATS / 2), divide_up(v.depth, 32 * TILE_ROWS));
    v.parts = least(round_up(fitting, divide_up(thread_count(), v.samples * v.groups)), v.channels);
    if (locate_taps(&v, 0))
        run_tasks(spread_image, &v, v.samples * v.groups * v.parts);
}

/* Computes one group's weight gradient, transposed, for one part of the batch in its own buffer. */
static void gather_weights(const void *job, int64_t number)
{
    const Convolution *v = job;
    int64_t part = number / v->groups, columns = round_up(v->filters, LANES), done = 0;
    /* Flushing to double is a pass over the weights, so it is rarer than in a matrix
       multiplication. */
    const int64_t run = 4 * RUN_TILES, tiles = v->bands * divide_up(v->band_rows * v->x.steps, PANEL_DEPTH);
    const int64_t total_count = divide_up(v->samples, v->parts) * tiles > run ? v->depth * columns : 0;
    const convolve_backward_weight_args *args = v->args;
    float *memory = scratch(FOR_TASK, PANEL_FLOATS + 2 * total_count + planes_size(v));
    if (!memory)
        return;
    double *totals = memset(memory + PANEL_FLOATS, 0, (size_t)total_count * sizeof *totals);
    float *planes = (float *)(totals + total_count), *sums = v->partial_sums + number * v->depth * columns;
    for (int64_t sample = v->samples * part / v->parts; sample < v->samples * (part + 1) / v->parts; sample++)
        for (int64_t first_row = 0; first_row < v->y.steps; first_row += v->band_rows) {
            int64_t image = sample * v->groups + number % v->groups;
            int64_t rows = least(v->band_rows, v->y.steps - first_row), length = rows * v->x.steps;
            const float *gradient = args->gradient + image * v->filters * v->positions + first_row * v->x.steps;
            fill_planes(v, planes, args->data + image * image_size(v), first_row, rows);
            for (int64_t at = 0; at < length; at += PANEL_DEPTH, done++) {
                if (done && done % run == 0)
                    carry_over(totals, sums, columns, v->depth, v->filters);
                for (int64_t filter = 0; filter < v->filters; filter += PANEL_WIDTH) {
                    Tile tile = {.a_step = 1, .adds = done % run, .depth = least(PANEL_DEPTH, length - at),
                                 .width = least(PANEL_WIDTH, v->filters - filter)};
                    pack_panel(&tile, memory, gradient + filter * v->positions + at, 1, v->positions);
                    multiply_panel(&tile, (RowStarts){planes + at, 0, v->taps},
                                   (RowStarts){sums + filter, columns, NULL}, v->depth);
                }
            }
        }
    if (done > run)
        carry_over(totals, sums, columns, v->depth, v->filters);
}

static void total_weights(const void *job, int64_t number)
{
    const Convolution *v = job;
    int64_t blocks = divide_up(v->filters, LANES), group = number / blocks, first = number % blocks * LANES;
    int64_t size = v->depth * blocks * LANES, filters = least(LANES, v->filters - first);
    const convolve_backward_weight_args *args = v->args;
    float *result = args->result + (group * v->filters + first) * v->depth;
    for (int64_t k = 0; k < v->depth; k += LANES) {
        vec square[LANES] = {0};
        for (int64_t part = 0; part < v->parts; part++)
            for (int64_t at = 0; at < least(LANES, v->depth - k); at++) {
                const float *sums = v->partial_sums + (part * v->groups + group) * size;
                square[at] += load_first(sums + (k + at) * blocks * LANES + first, filters);
            }
        transpose_square(square);
        for (int64_t filter = 0; filter < filters; filter++)
            store_first(result + filter * v->depth + k, square[filter], v->depth - k);
    }
}

static void banded_weight_gradient(const convolve_backward_weight_args *args)
{
    Convolution v = convolution_of(args, args->sizes, 1);
    v.parts = least(v.samples, divide_up(thread_count(), v.groups));
    if (!locate_taps(&v, v.parts * v.groups * v.depth * round_up(v.filters, LANES)))
        return;
    run_tasks(gather_weights, &v, v.parts * v.groups);
    run_tasks(total_weights, &v, v.groups * divide_up(v.filters, LANES));
}

#endif
