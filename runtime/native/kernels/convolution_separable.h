/* A depthwise convolution and the 1 x 1 convolutions around it, as in MobileNet, a band of rows at a
   time. The wide arrays between them never leave the cache, and have their channels last, so that
   small images fill the vectors too. The weights are packed in each call, so no copy can go stale.
   Either outer convolution may be missing, and the first may be a network's first layer.

   Between two such calls, an array may be blocked: each panel of a sample's channels then has a row
   for each position. */
#ifndef CONVOLUTION_SEPARABLE_H
#define CONVOLUTION_SEPARABLE_H

#include "separable_passes.h"

enum {
    SEPARABLE_BAND_FLOATS = 3 << 15,
    FEWEST_BAND_POSITIONS = 200, /* Fewer would not repay packing the weights. */
};

/* A task has a band of one sample, and one part of the middle channels or of the filters. */
typedef struct {
    const convolve_separable_args *args;
    int64_t band_rows, bands, parts;
    bool parts_filters;
    int64_t sums_floats; /* Of a task: for each panel of filters, a row for each position. */
    float *partial_sums; /* Those of every task, if each has a part of the middle channels to project. */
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

INLINE bool slides(Window w)
{
    return w.y.kernel * w.x.kernel * w.y.stride * w.x.stride > 1 || w.y.pad || w.x.pad;
}

/* The padded rows of the image that a sliding expansion reads for the band. */
INLINE int64_t image_rows(Axis y, Band b, int64_t width)
{
    return most(b.inputs / width - 1, 0) * y.stride + (y.kernel - 1) * y.dilate + 1;
}

/* Copies those rows, and fills in where each window starts in them, and its taps. */
static void read_image(const convolve_separable_args *args, Band b, float *to, int64_t *corners, int64_t *taps)
{
    const Axis y = args->expansion_window.y, x = args->expansion_window.x;
    const int64_t pitch = x.size + 2 * x.pad, rows = image_rows(y, b, x.steps), top = b.first_input / x.steps * y.stride - y.pad;
    for (int64_t at = 0, row = 0; at < b.inputs; row += y.stride)
        for (int64_t step = 0; step < x.steps; step++)
            corners[at++] = row * pitch + step * x.stride;
    memset(corners + b.inputs, 0, TILE_ROWS * sizeof *corners);
    memset(to, 0, (size_t)(args->channels * rows * pitch) * sizeof *to);
    for (int64_t channel = 0; channel < args->channels; channel++) {
        const float *image = args->data + (b.sample * args->channels + channel) * y.size * x.size;
        for (int64_t row = most(-top, 0); row < least(rows, y.size - top); row++)
            memcpy(to + (channel * rows + row) * pitch + x.pad, image + (top + row) * x.size, (size_t)x.size * sizeof *to);
        for (int64_t row = 0; row < y.kernel; row++)
            for (int64_t column = 0; column < x.kernel; column++)
                *taps++ = (channel * rows + row * y.dilate) * pitch + column * x.dilate;
    }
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

INLINE void write_blocked(float *to, const float *sums, int64_t pitch, const Epilogue *e, int64_t positions, const int64_t end)
{
    const Epilogue own = *e;
    vec scales[TILE_VECTORS], shifts[TILE_VECTORS];
    for (int64_t at = 0; at < end; at += LANES) {
        scales[at / LANES] = own.scale ? READ(own.scale) : splat(1);
        shifts[at / LANES] = own.shift ? READ(own.shift) : splat(-0.0f);
    }
    for (int64_t row = 0; row < positions * end; row += end, sums += pitch)
        UNROLLED for (int at = 0; at < PANEL_WIDTH; at += LANES)
            if (at < end) {
                const vec x = multiply_add(load(sums + at), scales[at / LANES], shifts[at / LANES]);
                WRITE(to + row, activated(own.added ? x + READ(own.added + row) : x, own.activation));
            }
}

/* Moves a panel of filters from a task's sums to the output. */
static void write_panel(const convolve_separable_args *args, Band b, const float *sums, int64_t pitch, int64_t filter)
{
    const Window w = args->window;
    const int64_t area = w.y.steps * w.x.steps, filters = least(PANEL_WIDTH, args->filters - filter);
    const int64_t skipped = b.first_row * w.x.steps * (args->output_is_blocked ? filters : 1);
    const int64_t start = (b.sample * args->filters + filter) * area + skipped;
    const Epilogue all = {args->scale, args->shift, NULL, args->added, args->activation};
    const Epilogue e = epilogue_from(&all, filter, 0, start);
    if (!args->output_is_blocked) {
        transpose(args->output + start, area, sums, pitch, b.positions, filters, false);
        finish_rows(&e, args->output + start, area, filters, b.positions);
    } else if (filters == PANEL_WIDTH) {
        write_blocked(args->output + start, sums, pitch, &e, b.positions, PANEL_WIDTH);
    } else {
        write_blocked(args->output + start, sums, pitch, &e, b.positions, filters);
    }
}

INLINE float *carve(float **memory, int64_t floats) { return (*memory += round_up(floats, LINE)) - round_up(floats, LINE); }

/* What a task works on, and in. */
typedef struct {
    const convolve_separable_args *args;
    Band band;
    Pass expanding, filtering; /* All but what depends on the panel. */
    float *inputs, *slab, *room, *sums;
} Workspace;

static bool open_workspace(Workspace *k, const Separable *s, int64_t number)
{
    const convolve_separable_args *args = s->args;
    const Window w = args->window, first = args->expansion_window;
    const Band b = band_of(s, number / s->parts);
    const int64_t taps = w.y.kernel * w.x.kernel, rows = with_slack(b.positions), inputs = with_slack(b.inputs);
    const int64_t depth = args->channels * first.y.kernel * first.x.kernel;
    const int64_t pitch = args->expansion ? round_up(args->channels, LANES) + 4 : PANEL_WIDTH;
    const int64_t sizes[] = {
        (b.rows * (w.x.size + 2 * w.x.pad) + 1) * PANEL_WIDTH, rows * SEPARABLE_PITCH,
        slides(first) ? args->channels * image_rows(first.y, b, w.x.size) * (first.x.size + 2 * first.x.pad) : inputs * pitch,
        (1 + most(most(depth, taps), SEPARABLE_SLAB)) * PANEL_WIDTH, 2 * (2 * inputs + rows + taps + depth),
        s->partial_sums ? 0 : s->sums_floats};
    float *memory = scratch(FOR_TASK, sizes[0] + sizes[1] + sizes[2] + sizes[3] + sizes[4] + sizes[5] + 6 * LINE);
    if (!memory)
        return false;
    float *plane = memset(carve(&memory, sizes[0]), 0, (size_t)sizes[0] * sizeof *plane);
    k->args = args, k->band = b;
    k->slab = carve(&memory, sizes[1]), k->inputs = carve(&memory, sizes[2]), k->room = carve(&memory, sizes[3]);
    int64_t *places = (int64_t *)carve(&memory, sizes[4]), *corners = places + inputs, *image_corners = corners + rows + taps;
    k->sums = s->partial_sums ? s->partial_sums + number * s->sums_floats : memory;
    k->expanding = (Pass){k->inputs, .to = plane, .positions = b.inputs, .depth = depth, .pitch = pitch, .places = places,
                          .corners = image_corners, .taps = image_corners + inputs, .activation = args->expansion_activation};
    k->filtering = (Pass){plane, .positions = b.positions, .depth = taps, .corners = corners, .taps = corners + rows,
                          .activation = args->depthwise_activation};
    locate_in_plane(w, b, places, corners, corners + rows);
    if (slides(first)) {
        read_image(args, b, k->inputs, image_corners, image_corners + inputs);
    } else if (args->expansion) {
        memset(k->inputs + b.inputs * pitch, 0, (size_t)(TILE_ROWS * pitch) * sizeof *k->inputs);
        for (int64_t channel = 0; channel < args->channels; channel += PANEL_WIDTH)
            read_panel(args, b, channel, (RowStarts){k->inputs + channel, pitch, NULL}, NULL);
    }
    return true;
}

/* Expands or reads a panel of the middle channels, of which the task has those before `last`, and filters it. */
static void filter_channels(const Workspace *k, int64_t channel, int64_t last, float *to)
{
    const convolve_separable_args *args = k->args;
    const Band b = k->band;
    const int64_t width = least(PANEL_WIDTH, last - channel), next = channel + width, coming = least(PANEL_WIDTH, last - next);
    const int64_t tiles = divide_up(b.positions, TILE_ROWS), area = args->window.y.size * args->window.x.size;
    Pass expanding = k->expanding, filtering = k->filtering;
    expanding.width = filtering.width = width, filtering.to = to;
    if (args->expansion) {
        expanding.ahead = ahead_of(args->expansion + next * expanding.depth, 1, coming * expanding.depth, 0, tiles);
        pack_folded(&expanding, k->room, args->expansion, args->expansion_scale, args->expansion_shift, channel);
        slides(args->expansion_window) ? slide_panel(&expanding) : expand_panel(&expanding);
    } else {
        const float *later = args->data + (b.sample * args->channels + next) * area;
        read_panel(args, b, channel, (RowStarts){expanding.to, PANEL_WIDTH, expanding.places}, k->inputs);
        filtering.ahead = args->data_is_blocked ? ahead_of(later + b.first_input * coming, 1, b.inputs * coming, 0, tiles)
                                                : ahead_of(later + b.first_input, coming, b.inputs, area, tiles);
    }
    pack_folded(&filtering, k->room, args->depthwise, args->depthwise_scale, args->depthwise_shift, channel);
    args->window.x.kernel == 3 && args->window.x.dilate == 1 ? filter_panel_by_three(&filtering) : filter_panel(&filtering);
}

static void project_and_write(const convolve_separable_args *args, Band b, Pass p, int64_t filter)
{
    if (!args->output_is_blocked || p.width % LANES || b.positions < FEWEST_EXACT_POSITIONS) {
        project_panel(&p);
        write_panel(args, b, p.to, PANEL_WIDTH, filter);
        return;
    }
    const Window w = args->window;
    const int64_t start = (b.sample * args->filters + filter) * w.y.steps * w.x.steps + b.first_row * w.x.steps * p.width;
    _Alignas(64) float scale[PANEL_WIDTH], shift[PANEL_WIDTH];
    for (int64_t at = 0; at < p.width; at += LANES) {
        store(scale + at, args->scale ? load(args->scale + filter + at) : splat(1));
        store(shift + at, args->shift ? load(args->shift + filter + at) : splat(-0.0f));
    }
    p.output = args->output + start, p.added = args->added ? args->added + start : NULL;
    p.scale = scale, p.shift = shift, p.activation = args->activation;
    finish_panel(&p);
}

/* Where a part of some channels starts, in whole panels. */
INLINE int64_t part_start(int64_t channels, int64_t part, int64_t parts)
{
    return least(divide_up(channels, PANEL_WIDTH) * part / parts * PANEL_WIDTH, channels);
}

static void convolve_separable_band(const void *job, int64_t number)
{
    const Separable *s = job;
    const convolve_separable_args own = *s->args;
    Workspace k;
    if (!open_workspace(&k, s, number))
        return;
    const Band b = k.band;
    const int64_t part = number % s->parts, rows = with_slack(b.positions), tiles = divide_up(b.positions, TILE_ROWS);
    const int64_t start = s->parts_filters ? 0 : part_start(own.middle, part, s->parts);
    const int64_t last = s->parts_filters ? own.middle : part_start(own.middle, part + 1, s->parts);
    const int64_t first_filter = s->parts_filters ? part_start(own.filters, part, s->parts) : 0;
    const int64_t last_filter = s->parts_filters ? part_start(own.filters, part + 1, s->parts) : own.filters;
    for (int64_t channel = start; !own.weight && channel < last; channel += PANEL_WIDTH) {
        filter_channels(&k, channel, last, k.slab);
        write_panel(&own, b, k.slab, SEPARABLE_PITCH, channel);
    }
    const int64_t slab = round_up(even_part(last - start, SEPARABLE_SLAB), PANEL_WIDTH);
    for (int64_t first = start; own.weight && first < last; first += slab) {
        const int64_t depth = least(slab, last - first);
        for (int64_t channel = first; channel < first + depth; channel += PANEL_WIDTH)
            filter_channels(&k, channel, last, k.slab + channel - first);
        for (int64_t filter = first_filter; filter < last_filter; filter += PANEL_WIDTH) {
            const int64_t width = least(PANEL_WIDTH, last_filter - filter);
            const bool turns = filter + width == last_filter;
            const int64_t next = turns ? first_filter : filter + width, later = turns ? first + depth : first;
            /* Sums that one slab completes all use the same, cached memory. */
            float *sums = k.sums + (s->partial_sums || own.middle > slab ? filter * rows : 0);
            Pass projecting = {k.slab, k.room, .to = sums, .positions = b.positions, .depth = depth, .width = width,
                               .pitch = SEPARABLE_PITCH, .adds = first > start};
            projecting.ahead = ahead_of(own.weight + next * own.middle + later, least(PANEL_WIDTH, last_filter - next),
                                           least(slab, last - later), own.middle, tiles);
            transpose(k.room, PANEL_WIDTH, own.weight + filter * own.middle + first, own.middle, width, depth, true);
            if (first + depth == last && !s->partial_sums)
                project_and_write(&own, b, projecting, filter);
            else
                project_panel(&projecting);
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
    write_panel(s->args, b, total, PANEL_WIDTH, filter);
}

/* Threads share the rows of a large image, and the middle channels of a small one. With no expansion
   and many filters, each rather repeats the depthwise convolution than exchanging sums. */
KERNEL(convolve_separable)
{
    const Axis y = args->window.y, x = args->window.x;
    const int64_t filters = args->weight ? round_up(args->filters, PANEL_WIDTH) : 0;
    const int64_t sharing = divide_up(thread_count(), args->samples);
    const int64_t row_floats = y.stride * x.size * (PANEL_WIDTH + (args->expansion ? args->channels : PANEL_WIDTH)) +
                               x.steps * (least(args->middle, SEPARABLE_SLAB) + filters);
    /* Neighbouring bands both expand the rows between them. That matters more than the cache does, and
       less than an idle thread. */
    const int64_t halo = (y.kernel - 1) * y.dilate, fewest = most(divide_up(FEWEST_BAND_POSITIONS, x.steps), 4 * halo / y.stride);
    const int64_t fitting = divide_up(y.steps, most(SEPARABLE_BAND_FLOATS / row_floats, most(fewest, 7 * halo / y.stride)));
    const int64_t bands = y.steps > fewest ? round_up(fitting, least(sharing, divide_up(y.steps, fewest))) : 1;
    Separable s = {args, .band_rows = divide_up(y.steps, bands), .parts = 1};
    s.bands = divide_up(y.steps, s.band_rows);
    s.sums_floats = filters * with_slack(s.band_rows * x.steps);
    s.parts_filters = !args->expansion && filters >= 128 * sharing;
    if (s.bands == 1)
        s.parts = least(sharing, divide_up(args->middle, PANEL_WIDTH));
    const bool totals = s.parts > 1 && args->weight && !s.parts_filters;
    if (totals && !(s.partial_sums = scratch(FOR_CALL, args->samples * s.parts * s.sums_floats)))
        return;
    run_tasks(convolve_separable_band, &s, args->samples * s.bands * s.parts);
    if (totals)
        run_tasks(total_parts, &s, args->samples * filters / PANEL_WIDTH);
}

#endif
