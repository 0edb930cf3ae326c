/* The stages of a separable block, each for one panel of channels, which its vectors run along. */
#ifndef SEPARABLE_PASSES_H
#define SEPARABLE_PASSES_H

#include "tile.h"

enum {
    SEPARABLE_SLAB = 256, /* The most middle channels that are projected at once. */
    SEPARABLE_PITCH = SEPARABLE_SLAB + LINE,
};

/* An expansion that is not 1 x 1, as a network's first layer is, slides over the padded image. The
   last slab's projection can finish the sums, straight into a blocked output. */
typedef enum { EXPANDING, SLIDING, FILTERING, FILTERING_BY_THREE, PROJECTING, FINISHING } Stage;

/* Its buffers have room for a tile past the last position. */
typedef struct {
    const float *from, *panel, *shift;
    float *to;
    int64_t positions, depth, width, pitch;
    const int64_t *corners, *taps; /* In `from`: where each window starts, and each tap from there. */
    const int64_t *places;         /* In `to`: where an expansion puts each position. */
    Activation activation;
    bool adds;
    Ahead ahead;
    float *output; /* For finishing, with rows of `width`, as `added` has. */
    const float *scale, *added;
} Pass;

INLINE float *result_row(const Pass *p, int64_t position, const Stage stage)
{
    if (stage == FINISHING)
        return p->output + position * p->width;
    return p->to + (stage <= SLIDING ? p->places[position] : position * (stage == PROJECTING ? PANEL_WIDTH : SEPARABLE_PITCH));
}

INLINE void add_tap(vec sums[TILE_ROWS][TILE_VECTORS], const float *const *a, int64_t at, const float *b,
                    const int rows, const int vectors)
{
    EACH_SUM sums[row][v] = multiply_add(load(a[row] + at + v * LANES), load(b + v * LANES), sums[row][v]);
}

INLINE void pass_tile(const Pass *p, int64_t first, const Stage stage, const int rows, const int vectors)
{
    vec sums[TILE_ROWS][TILE_VECTORS];
    const float *a[TILE_ROWS], *b = p->panel;
    const bool has_windows = stage != EXPANDING && stage < PROJECTING;
    EACH_SUM a[row] = p->from + (has_windows ? p->corners[first + row] : (first + row) * p->pitch);
    if (stage >= PROJECTING && p->adds)
        EACH_SUM sums[row][v] = load(result_row(p, first + row, PROJECTING) + v * LANES);
    else
        EACH_SUM sums[row][v] = stage >= PROJECTING ? splat(0) : load(p->shift + v * LANES);
    int64_t k = 0;
    for (; stage == FILTERING_BY_THREE && k < p->depth; k += 3)
        UNROLLED for (int column = 0; column < 3; column++, b += PANEL_WIDTH)
            add_tap(sums, a, p->taps[k] + column * PANEL_WIDTH, b, rows, vectors);
    for (; !has_windows && k + 8 <= p->depth; k += 8)
        UNROLLED for (int at = 0; at < 8; at++, b += PANEL_WIDTH)
            add_outer_product(sums, a, k + at, b, rows, vectors);
    for (; stage != FILTERING_BY_THREE && k < p->depth; k++, b += PANEL_WIDTH)
        if (stage == FILTERING)
            add_tap(sums, a, p->taps[k], b, rows, vectors);
        else
            add_outer_product(sums, a, stage == SLIDING ? p->taps[k] : k, b, rows, vectors);
    if (stage == FINISHING)
        EACH_SUM sums[row][v] = multiply_add(sums[row][v], load(p->scale + v * LANES), load(p->shift + v * LANES));
    if (stage == FINISHING && p->added)
        EACH_SUM sums[row][v] += load(p->added + (first + row) * p->width + v * LANES);
    if (stage != PROJECTING && (p->activation == RELU || p->activation == RELU6))
        EACH_SUM sums[row][v] = at_least(sums[row][v], splat(0));
    if (stage != PROJECTING && p->activation == RELU6)
        EACH_SUM sums[row][v] = at_most(sums[row][v], splat(6));
    EACH_SUM store(result_row(p, first + row, stage) + v * LANES, sums[row][v]);
}

/* Some tiles are a row shorter, so that they end with the positions, if those are not too few. */
enum { FEWEST_EXACT_POSITIONS = (TILE_ROWS - 1) * (TILE_ROWS - 2) };

INLINE void pass_tiles(Pass p, const Stage stage, const int vectors)
{
    const int64_t tiles = divide_up(p.positions, TILE_ROWS), tall = p.positions - tiles * (TILE_ROWS - 1);
    int64_t first = 0;
    for (; first < tall * TILE_ROWS; first += TILE_ROWS)
        prefetch_some(&p.ahead), pass_tile(&p, first, stage, TILE_ROWS, vectors);
    for (; first < p.positions; first += TILE_ROWS - 1)
        prefetch_some(&p.ahead), pass_tile(&p, first, stage, TILE_ROWS - 1, vectors);
}

/* For an activation that does more than clamp, and would not fit in the registers beside a tile. */
static __attribute__((noinline)) void activate_results(const Pass *pass, Stage stage)
{
    const Pass p = *pass;
    WITH_ACTIVATION(p.activation, constant)
        for (int64_t position = 0; !is_clamp(constant) && position < p.positions; position++) {
            float *row = result_row(&p, position, stage);
            UNROLLED for (int at = 0; at < PANEL_WIDTH; at += LANES)
                if (at < p.width)
                    store(row + at, activated(load(row + at), constant));
        }
}

#define DEFINE_PASS(name, stage) \
    static __attribute__((noinline)) void name(const Pass *p) \
    { \
        UNROLLED for (int vectors = 1; vectors <= TILE_VECTORS; vectors++) \
            if (divide_up(p->width, LANES) == vectors) \
                pass_tiles(*p, stage, vectors); \
        activate_results(p, stage); \
    }
DEFINE_PASS(expand_panel, EXPANDING)
DEFINE_PASS(slide_panel, SLIDING)
DEFINE_PASS(filter_panel, FILTERING)
DEFINE_PASS(filter_panel_by_three, FILTERING_BY_THREE)
DEFINE_PASS(project_panel, PROJECTING)
DEFINE_PASS(finish_panel, FINISHING)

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

#endif
