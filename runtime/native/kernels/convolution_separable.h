/* A depthwise convolution and the 1 x 1 convolutions around it, as in MobileNet, a band of rows at a
   time. The wide arrays between them never leave the cache, and have their channels last, so that
   small images fill the vectors too. The weights are packed in each call, so no copy can go stale.

   Between two such calls, an array may be blocked: each panel of a sample's channels then has a row
   for each position. */
#ifndef CONVOLUTION_SEPARABLE_H
#define CONVOLUTION_SEPARABLE_H

#include "tile.h"

enum {
    SEPARABLE_SLAB = 128, /* The middle channels that are projected at once. */
    SEPARABLE_PITCH = SEPARABLE_SLAB + LINE,
    SEPARABLE_BAND_FLOATS = 3 << 15,
    FEWEST_BAND_POSITIONS = 200, /* Fewer would not repay packing the weights. */
};

typedef enum { EXPANDING, FILTERING, PROJECTING } Stage;

/* One stage, for one panel of channels. Its buffers have room for a tile past the last position. */
typedef struct {
    const float *from, *panel, *shift;
    float *to;
    int64_t positions, depth, width, pitch;
    const int64_t *places, *taps; /* In the padded plane: of each position, and of each tap from there. */
    Activation activation;
    bool adds;
    Ahead ahead;
} Pass;

INLINE void pass_tile(const Pass *p, int64_t first, const Stage stage, const int rows, const int vectors)
{
    vec sums[TILE_ROWS][TILE_VECTORS];
    const float *a[TILE_ROWS], *b = p->panel;
    float *to = p->to + (stage == EXPANDING ? 0 : first * (stage == FILTERING ? SEPARABLE_PITCH : PANEL_WIDTH));
    EACH_SUM a[row] = p->from + (stage == FILTERING ? p->places[first + row] : (first + row) * p->pitch);
    if (stage == PROJECTING && p->adds)
        EACH_SUM sums[row][v] = load(to + row * PANEL_WIDTH + v * LANES);
    else
        EACH_SUM sums[row][v] = stage == PROJECTING ? splat(0) : load(p->shift + v * LANES);
    for (int64_t k = 0, depth = p->depth; k < depth; k++, b += PANEL_WIDTH)
        if (stage == FILTERING) {
            const int64_t tap = p->taps[k];
            EACH_SUM sums[row][v] = multiply_add(load(a[row] + tap + v * LANES), load(b + v * LANES), sums[row][v]);
        } else {
            add_outer_product(sums, a, k, b, rows, vectors);
        }
    if (stage != PROJECTING && p->activation != IDENTITY)
        EACH_SUM sums[row][v] = at_least(sums[row][v], splat(0));
    if (stage != PROJECTING && p->activation == RELU6)
        EACH_SUM sums[row][v] = at_most(sums[row][v], splat(6));
    EACH_SUM store(to + v * LANES + (stage == EXPANDING   ? p->places[first + row]
                                     : stage == FILTERING ? row * SEPARABLE_PITCH
                                                          : row * PANEL_WIDTH), sums[row][v]);
}

/* Some tiles are a row shorter, so that they end with the positions. */
INLINE void pass_tiles(Pass p, const Stage stage, const int vectors)
{
    const int64_t tiles = divide_up(p.positions, TILE_ROWS), tall = p.positions - tiles * (TILE_ROWS - 1);
    int64_t first = 0;
    for (; first < tall * TILE_ROWS; first += TILE_ROWS)
        prefetch_some(&p.ahead), pass_tile(&p, first, stage, TILE_ROWS, vectors);
    for (; first < p.positions; first += TILE_ROWS - 1)
        prefetch_some(&p.ahead), pass_tile(&p, first, stage, TILE_ROWS - 1, vectors);
}

#define DEFINE_PASS(name, stage) \
    static __attribute__((noinline)) void name(const Pass *p) \
    { \
        UNROLLED for (int vectors = 1; vectors <= TILE_VECTORS; vectors++) \
            if (divide_up(p->width, LANES) == vectors) \
                pass_tiles(*p, stage, vectors); \
    }
DEFINE_PASS(expand_panel, EXPANDING)
DEFINE_PASS(filter_panel, FILTERING)
DEFINE_PASS(project_panel, PROJECTING)

/* Packs the shifts of some channels, and after them their weights times their scales. */
static void pack_folded(Pass *p, float *room, const float *weight, const float *scale, const float *shift,
                        int64_t channel)
{
    float *panel = room + PANEL_WIDTH;
    p->shift = room, p->panel = panel;
    transpose(panel, PANEL_WIDTH, weight + channel * p->depth, p->depth, p->width, p->depth, true);
    for (int64_t at = 0, end = p->width; at < end; at += LANES) {
        store(room + at, shift ? READ(shift + channel) : splat(0));
        const vec factor = scale ? READ(scale + channel) : splat(1);
        for (float *row = panel + at; scale && row < panel + p->depth * PANEL_WIDTH; row += PANEL_WIDTH)
            store(row, load(row) * factor);
    }
}

/* A task has a band of one sample, and one part of the middle channels. */
typedef struct {
    const convolve_separable_args *args;
    int64_t band_rows, bands, parts;
    int64_t sums_floats; /* Of a task: for each panel of filters, a row for each position. */
    float *partial_sums; /* Those of every task, if there are several parts. */
} Separable;

typedef struct {
    int64_t sample, first_row, positions; /* Of the output. */
    int64_t top, rows, first_input, inputs; /* The padded rows that it reads, and the positions in them that exist. */
} Band;

static Band band_of(const Separable *s, int64_t number)
{
    const Axis y = s->args->window.y, x = s->args->window.x;
    const int64_t first_row = number % s->bands * s->band_rows, steps = least(s->band_rows, y.steps - first_row);
    const int64_t top = first_row * y.stride - y.pad, rows = (steps - 1) * y.stride + (y.kernel - 1) * y.dilate + 1;
    const int64_t first = least(most(top, 0), y.size), end = most(least(top + rows, y.size), first);
    return (Band){number / s->bands, first_row, steps * x.steps, top, rows, first * x.size, (end - first) * x.size};
}

INLINE int64_t with_slack(int64_t positions) { return positions + TILE_ROWS; }

/* Fills in where each input goes in the padded plane, where each window starts, and its taps. Inputs
   past the last go behind the plane. */
static void locate_in_plane(Window w, Band b, int64_t *inputs, int64_t *corners, int64_t *taps)
{
    const int64_t pitch = (w.x.size + 2 * w.x.pad) * PANEL_WIDTH;
    for (int64_t at = 0, row = most(-b.top, 0); at < b.inputs; row++)
        for (int64_t column = 0; column < w.x.size; column++)
            inputs[at++] = row * pitch + (w.x.pad + column) * PANEL_WIDTH;
    for (int64_t at = 0, row = 0; at < b.positions; row += w.y.stride)
        for (int64_t step = 0; step < w.x.steps; step++)
            corners[at++] = row * pitch + step * w.x.stride * PANEL_WIDTH;
    for (int64_t at = 0; at < TILE_ROWS; at++)
        inputs[b.inputs + at] = b.rows * pitch, corners[b.positions + at] = 0;
    for (int64_t row = 0; row < w.y.kernel; row++)
        for (int64_t column = 0; column < w.x.kernel; column++)
            *taps++ = row * w.y.dilate * pitch + column * w.x.dilate * PANEL_WIDTH;
}

/* Copies a panel of the band's inputs, in whole vectors, to a row for each position. */
static void read_panel(const convolve_separable_args *args, Band b, int64_t channel, RowStarts to, float *room)
{
    const int64_t area = args->window.y.size * args->window.x.size, end = least(PANEL_WIDTH, args->channels - channel);
    const float *from = args->data + (b.sample * args->channels + channel) * area;
    int64_t pitch = PANEL_WIDTH;
    if (args->data_is_blocked) {
        pitch = end, from += b.first_input * end;
    } else {
        transpose(to.offsets ? room : to.first, to.distance, from + b.first_input, area, end, b.inputs, true);
        from = room;
    }
    for (int64_t row = 0; row < b.inputs && (args->data_is_blocked || to.offsets); row++, from += pitch) {
        float *target = row_start(to, row);
        if (end == PANEL_WIDTH)
            UNROLLED for (int at = 0; at < PANEL_WIDTH; at += LANES)
                store(target + at, load(from + at));
        else
            for (int64_t at = 0; at < end; at += LANES)
                store(target + at, READ(from));
    }
}

INLINE void write_blocked(float *to, const float *sums, const Epilogue *e, int64_t positions, const int64_t end)
{
    const Epilogue own = *e;
    vec scales[TILE_VECTORS], shifts[TILE_VECTORS];
    for (int64_t at = 0; at < end; at += LANES) {
        scales[at / LANES] = own.scale ? READ(own.scale) : splat(1);
        shifts[at / LANES] = own.shift ? READ(own.shift) : splat(-0.0f);
    }
    for (int64_t row = 0; row < positions * end; row += end, sums += PANEL_WIDTH)
        UNROLLED for (int at = 0; at < PANEL_WIDTH; at += LANES)
            if (at < end) {
                const vec x = multiply_add(load(sums + at), scales[at / LANES], shifts[at / LANES]);
                WRITE(to + row, activated(own.added ? x + READ(own.added + row) : x, own.activation));
            }
}

/* Moves a panel of filters from a task's sums to the output. */
static void write_panel(const convolve_separable_args *args, Band b, const float *sums, int64_t filter)
{
    const Window w = args->window;
    const int64_t area = w.y.steps * w.x.steps, filters = least(PANEL_WIDTH, args->filters - filter);
    const int64_t skipped = b.first_row * w.x.steps * (args->output_is_blocked ? filters : 1);
    const int64_t start = (b.sample * args->filters + filter) * area + skipped;
    const Epilogue all = {args->scale, args->shift, NULL, args->added, args->activation};
    const Epilogue e = epilogue_from(&all, filter, 0, start);
    if (!args->output_is_blocked) {
        transpose(args->output + start, area, sums, PANEL_WIDTH, b.positions, filters, false);
        finish_rows(&e, args->output + start, area, filters, b.positions);
    } else if (filters == PANEL_WIDTH) {
        write_blocked(args->output + start, sums, &e, b.positions, PANEL_WIDTH);
    } else {
        write_blocked(args->output + start, sums, &e, b.positions, filters);
    }
}

INLINE float *carve(float **memory, int64_t floats) { return (*memory += round_up(floats, LINE)) - round_up(floats, LINE); }

static void convolve_separable_band(const void *job, int64_t number)
{
    const Separable *s = job;
    const convolve_separable_args own = *s->args;
    const Window w = own.window;
    const Band b = band_of(s, number / s->parts);
    const int64_t area = w.y.size * w.x.size, taps = w.y.kernel * w.x.kernel, rows = with_slack(b.positions);
    const int64_t pitch = own.expansion ? round_up(own.channels, LANES) + 4 : PANEL_WIDTH;
    const int64_t sizes[] = {
        (b.rows * (w.x.size + 2 * w.x.pad) + 1) * PANEL_WIDTH, rows * SEPARABLE_PITCH, with_slack(b.inputs) * pitch,
        (1 + most(most(own.channels, taps), SEPARABLE_SLAB)) * PANEL_WIDTH, 2 * (with_slack(b.inputs) + rows + taps),
        s->partial_sums ? 0 : s->sums_floats};
    float *memory = scratch(FOR_TASK, sizes[0] + sizes[1] + sizes[2] + sizes[3] + sizes[4] + sizes[5] + 6 * LINE);
    if (!memory)
        return;
    float *plane = carve(&memory, sizes[0]), *slab = carve(&memory, sizes[1]), *inputs = carve(&memory, sizes[2]);
    float *room = carve(&memory, sizes[3]);
    int64_t *places = (int64_t *)carve(&memory, sizes[4]), *corners = places + with_slack(b.inputs);
    float *sums = s->partial_sums ? s->partial_sums + number * s->sums_floats : memory;
    locate_in_plane(w, b, places, corners, corners + rows);
    memset(plane, 0, (size_t)sizes[0] * sizeof *plane);
    memset(inputs + b.inputs * pitch, 0, (size_t)(TILE_ROWS * pitch) * sizeof *inputs);

    for (int64_t channel = 0; own.expansion && channel < own.channels; channel += PANEL_WIDTH)
        read_panel(&own, b, channel, (RowStarts){inputs + channel, pitch, NULL}, NULL);
    const int64_t panels = divide_up(own.middle, PANEL_WIDTH), part = number % s->parts;
    const int64_t start = panels * part / s->parts * PANEL_WIDTH;
    const int64_t last = least(panels * (part + 1) / s->parts * PANEL_WIDTH, own.middle);
    const int64_t tiles = divide_up(b.positions, TILE_ROWS);
    for (int64_t first = start; first < last; first += SEPARABLE_SLAB) {
        const int64_t depth = least(SEPARABLE_SLAB, last - first);
        for (int64_t channel = first; channel < first + depth; channel += PANEL_WIDTH) {
            const int64_t width = least(PANEL_WIDTH, last - channel), next = channel + width;
            const int64_t coming = least(PANEL_WIDTH, last - next);
            Pass filtering = {plane, .to = slab + channel - first, .positions = b.positions, .depth = taps, .width = width,
                              .places = corners, .taps = corners + rows, .activation = own.depthwise_activation};
            if (own.expansion) {
                Pass expanding = {inputs, .to = plane, .positions = b.inputs, .depth = own.channels, .width = width,
                                  .pitch = pitch, .places = places, .activation = own.expansion_activation,
                                  .ahead = ahead_of(own.expansion + next * own.channels, 1, coming * own.channels, 0, tiles)};
                pack_folded(&expanding, room, own.expansion, own.expansion_scale, own.expansion_shift, channel);
                expand_panel(&expanding);
            } else {
                const float *later = own.data + (b.sample * own.channels + next) * area;
                read_panel(&own, b, channel, (RowStarts){plane, PANEL_WIDTH, places}, inputs);
                if (!own.data_is_blocked)
                    filtering.ahead = ahead_of(later + b.first_input, coming, b.inputs, area, tiles);
            }
            pack_folded(&filtering, room, own.depthwise, own.depthwise_scale, own.depthwise_shift, channel);
            filter_panel(&filtering);
        }
        for (int64_t filter = 0; filter < own.filters; filter += PANEL_WIDTH) {
            const int64_t width = least(PANEL_WIDTH, own.filters - filter), next = (filter + width) % own.filters;
            const int64_t later = next ? first : first + depth;
            const Ahead ahead = ahead_of(own.weight + next * own.middle + later, least(PANEL_WIDTH, own.filters - next),
                                         least(SEPARABLE_SLAB, last - later), own.middle, tiles);
            transpose(room, PANEL_WIDTH, own.weight + filter * own.middle + first, own.middle, width, depth, true);
            project_panel(&(Pass){slab, room, .to = sums + filter * rows, .positions = b.positions, .depth = depth,
                                  .width = width, .pitch = SEPARABLE_PITCH, .adds = first > start, .ahead = ahead});
            if (first + depth == last && !s->partial_sums)
                write_panel(&own, b, sums + filter * rows, filter);
        }
    }
}

/* A task has a sample and a panel of filters. */
static void total_parts(const void *job, int64_t number)
{
    const Separable *s = job;
    const int64_t panels = divide_up(s->args->filters, PANEL_WIDTH), filter = number % panels * PANEL_WIDTH;
    const Band b = band_of(s, number / panels);
    float *total = s->partial_sums + b.sample * s->parts * s->sums_floats + filter * with_slack(b.positions);
    for (int64_t part = 1; part < s->parts; part++)
        for (int64_t at = 0; at < b.positions * PANEL_WIDTH; at += LANES)
            store(total + at, load(total + at) + load(total + part * s->sums_floats + at));
    write_panel(s->args, b, total, filter);
}

/* Threads share the rows of a large image, and the middle channels of a small one. */
KERNEL(convolve_separable)
{
    const Axis y = args->window.y, x = args->window.x;
    const int64_t filters = round_up(args->filters, PANEL_WIDTH), sharing = divide_up(thread_count(), args->samples);
    const int64_t row_floats = y.stride * x.size * (PANEL_WIDTH + (args->expansion ? args->channels : PANEL_WIDTH)) +
                               x.steps * (SEPARABLE_PITCH + filters);
    /* Neighbouring bands both expand the rows between them. */
    const int64_t fewest = most(divide_up(FEWEST_BAND_POSITIONS, x.steps), 4 * (y.kernel - 1) * y.dilate / y.stride);
    const int64_t fitting = divide_up(y.steps, most(SEPARABLE_BAND_FLOATS / row_floats, fewest));
    const int64_t bands = y.steps > fewest ? round_up(fitting, least(sharing, divide_up(y.steps, fewest))) : 1;
    Separable s = {args, .band_rows = divide_up(y.steps, bands), .parts = 1};
    s.bands = divide_up(y.steps, s.band_rows);
    s.sums_floats = filters * with_slack(s.band_rows * x.steps);
    if (s.bands == 1)
        s.parts = least(sharing, divide_up(args->middle, PANEL_WIDTH));
    if (s.parts > 1 && !(s.partial_sums = scratch(FOR_CALL, args->samples * s.parts * s.sums_floats)))
        return;
    run_tasks(convolve_separable_band, &s, args->samples * s.bands * s.parts);
    if (s.parts > 1)
        run_tasks(total_parts, &s, args->samples * filters / PANEL_WIDTH);
}

#endif
