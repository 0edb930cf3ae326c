/* The micro-kernel of every matrix multiplication and convolution, and the packing of its
   operands. */
#ifndef TILE_H
#define TILE_H

#include "elementwise.h"
#include "transpose.h"

/* A tile's sums fill the registers, and a panel of PANEL_DEPTH rows stays in the L1 cache. */
enum {
    TILE_ROWS = 6,
    TILE_VECTORS = LANES == 16 ? 4 : 2,
    PANEL_WIDTH = TILE_VECTORS * LANES,
    PANEL_DEPTH = LANES == 16 ? 144 : 288,
    PANEL_FLOATS = PANEL_DEPTH * PANEL_WIDTH,
    LINE = 16, /* The floats in a cache line. */
};

/* Rows of memory that will be needed next. A few lines are prefetched before each tile. */
typedef struct {
    const float *row;
    int64_t rows, length, distance, at, lines_per_tile;
} Ahead;

INLINE Ahead ahead_of(const float *first, int64_t rows, int64_t length, int64_t distance, int64_t tiles)
{
    return (Ahead){first, rows, length, distance, 0, divide_up(rows * divide_up(length, LINE), tiles)};
}

INLINE void prefetch_some(Ahead *ahead)
{
    if (ahead->rows <= 0)
        return;
    Ahead own = *ahead;
    for (int64_t line = 0; line < own.lines_per_tile && own.rows > 0; line++) {
        __builtin_prefetch(own.row + own.at, 0, 2);
        if ((own.at += LINE) >= own.length)
            own.at = 0, own.row += own.distance, own.rows--;
    }
    ahead->at = own.at, ahead->row = own.row, ahead->rows = own.rows;
}

/* Sets or adds to c[row][column] the sum over k of a[row][k * a_step] * b[k][column]. The rows of b
   are a packed panel's, unless `b_rows` has their offsets, and are read in whole vectors. Rows of c
   may overlap. */
typedef struct {
    const float *a[TILE_ROWS], *b;
    float *c[TILE_ROWS];
    const int64_t *b_rows;
    int64_t a_step, depth, width;
    bool adds;
    const Epilogue *epilogue; /* From the panel's first row and column on, or null. */
    Ahead ahead[2];
} Tile;

#define EACH_SUM \
    UNROLLED for (int row = 0; row < rows; row++) \
        UNROLLED for (int v = 0; v < vectors; v++)

INLINE void add_outer_product(vec sums[TILE_ROWS][TILE_VECTORS], const float *const *a, int64_t at,
                              const float *from, const int rows, const int vectors)
{
    vec b[TILE_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++)
        b[v] = load(from + v * LANES);
    EACH_SUM sums[row][v] = multiply_add(splat(a[row][at]), b[v], sums[row][v]);
}

/* `e` starts at the tile's first row, and its `added` has the distances of c. */
INLINE void multiply_sized(const Tile *tile, const Epilogue *e, const int rows, const int vectors)
{
    vec sums[TILE_ROWS][TILE_VECTORS];
    const float *a[TILE_ROWS], *b = tile->b;
    const int64_t a_step = tile->a_step;
    EACH_SUM a[row] = tile->a[row], sums[row][v] = splat(0);
    if (tile->b_rows) {
        const int64_t *b_row = tile->b_rows, *last = b_row + tile->depth;
        for (int64_t at = 0; b_row < last; b_row++, at += a_step)
            add_outer_product(sums, a, at, b + *b_row, rows, vectors);
    } else {
        const float *last = b + tile->depth * PANEL_WIDTH;
        for (int64_t at = 0; b < last; b += PANEL_WIDTH, at += a_step)
            add_outer_product(sums, a, at, b, rows, vectors);
    }
    float *const *c = tile->c;
    if (tile->adds && !e) { /* Each is stored before the next is loaded, since rows may overlap. */
        EACH_SUM store(c[row] + v * LANES, sums[row][v] + load(c[row] + v * LANES));
        return;
    }
    if (tile->adds)
        EACH_SUM sums[row][v] += load(c[row] + v * LANES);
    if (e) {
        if (e->scale)
            EACH_SUM sums[row][v] = multiply_add(sums[row][v], splat(e->scale[row]), splat(e->shift[row]));
        else if (e->shift)
            EACH_SUM sums[row][v] += e->shift[row];
        if (e->bias)
            EACH_SUM sums[row][v] += load(e->bias + v * LANES);
        if (e->added)
            EACH_SUM sums[row][v] += load(e->added + (c[row] - c[0]) + v * LANES);
        if (e->activation == RELU || e->activation == RELU6)
            EACH_SUM sums[row][v] = at_least(sums[row][v], splat(0));
        if (e->activation == RELU6)
            EACH_SUM sums[row][v] = at_most(sums[row][v], splat(6));
    }
    EACH_SUM store(c[row] + v * LANES, sums[row][v]);
}

#define SIZED(rows, vectors) \
    case rows * 8 + vectors: \
        if (vectors <= TILE_VECTORS) \
            multiply_sized(tile, e, rows, least(vectors, TILE_VECTORS)); \
        break;
#define ANY_WIDTH(rows) SIZED(rows, 1) SIZED(rows, 2) SIZED(rows, 3) SIZED(rows, 4)

static __attribute__((noinline)) void multiply_tile(const Tile *tile, const Epilogue *e, int64_t rows)
{
    switch (rows * 8 + divide_up(tile->width, LANES)) {
        ANY_WIDTH(1) ANY_WIDTH(2) ANY_WIDTH(3) ANY_WIDTH(4) ANY_WIDTH(5) ANY_WIDTH(6)
    }
}

/* A tile whose last vector is partial is computed in a buffer. */
static void multiply_ragged_tile(Tile *tile, int64_t rows)
{
    _Alignas(64) float buffer[TILE_ROWS][PANEL_WIDTH];
    float *c[TILE_ROWS];
    const bool adds = tile->adds;
    for (int64_t row = 0; row < rows; row++)
        c[row] = tile->c[row], tile->c[row] = buffer[row];
    tile->adds = false;
    multiply_tile(tile, NULL, rows);
    tile->adds = adds;
    for (int64_t row = 0, end = tile->width; row < rows; row++)
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(c[row], adds ? load(buffer[row] + at) + READ(c[row]) : load(buffer[row] + at));
}

/* Where each row of a matrix begins: from a table if there is one, or else at a fixed stride. */
typedef struct {
    float *first;
    int64_t distance;
    const int64_t *offsets;
} RowStarts;

INLINE float *row_start(RowStarts starts, int64_t row)
{
    return starts.first + (starts.offsets ? starts.offsets[row] : row * starts.distance);
}

/* One row of this panel and of the next, whose lines a shallow tile would otherwise wait for. */
INLINE void prefetch_sums(const float *row)
{
    UNROLLED for (int at = LINE - 1; at < 2 * PANEL_WIDTH; at += LINE)
        __builtin_prefetch(row + at);
}

INLINE void place_row(Tile *tile, int64_t row, const float *a, float *c)
{
    tile->a[row] = a, tile->c[row] = c;
    prefetch_sums(c);
}

/* The whole tiles of a packed panel, for matrices without tables. One loop has them all, so that the end
   of a tile overlaps the start of the next. */
static __attribute__((noinline)) void multiply_whole_tiles(Tile *tile, RowStarts a, RowStarts c, int64_t rows,
                                                           const Epilogue *e)
{
    Tile own = {.b = tile->b, .a_step = tile->a_step, .depth = tile->depth, .adds = tile->adds};
    for (int64_t first = 0; first < rows; first += TILE_ROWS) {
        UNROLLED for (int row = 0; row < TILE_ROWS; row++)
            place_row(&own, row, a.first + (first + row) * a.distance, c.first + (first + row) * c.distance);
        prefetch_some(&tile->ahead[0]);
        prefetch_some(&tile->ahead[1]);
        if (e) {
            const Epilogue from = epilogue_from(e, first, 0, first * c.distance);
            for (int64_t row = 0; from.added && row < TILE_ROWS; row++)
                prefetch_sums(from.added + row * c.distance);
            multiply_sized(&own, &from, TILE_ROWS, TILE_VECTORS);
        } else {
            multiply_sized(&own, NULL, TILE_ROWS, TILE_VECTORS);
        }
    }
}

/* Multiplies every tile along one panel. The last two split their rows evenly, since a thin tile is
   slow. With an epilogue, c has no table. */
static void multiply_panel(Tile *tile, RowStarts a, RowStarts c, int64_t rows)
{
    const Epilogue *e = tile->epilogue;
    const bool is_ragged = tile->width % LANES;
    const bool is_fused = e && !is_ragged && is_clamp(e->activation);
    const bool is_regular = tile->width == PANEL_WIDTH && !a.offsets && !c.offsets && !tile->b_rows;
    const int64_t whole = is_regular ? most(rows / TILE_ROWS - (rows % TILE_ROWS > 0), 0) * TILE_ROWS : 0;
    if (whole)
        multiply_whole_tiles(tile, a, c, whole, is_fused ? e : NULL);
    for (int64_t first = whole, count; first < rows; first += count) {
        int64_t left = rows - first;
        count = left <= TILE_ROWS ? left : least(divide_up(left, 2), TILE_ROWS);
        if (a.offsets || c.offsets || count < TILE_ROWS)
            for (int64_t row = 0; row < count; row++)
                place_row(tile, row, row_start(a, first + row), row_start(c, first + row));
        else
            UNROLLED for (int row = 0; row < TILE_ROWS; row++)
                place_row(tile, row, a.first + (first + row) * a.distance, c.first + (first + row) * c.distance);
        prefetch_some(&tile->ahead[0]);
        prefetch_some(&tile->ahead[1]);
        if (is_fused) {
            const Epilogue own = epilogue_from(e, first, 0, first * c.distance);
            for (int64_t row = 0; own.added && row < count; row++)
                prefetch_sums(own.added + row * c.distance);
            multiply_tile(tile, &own, count);
        } else {
            is_ragged ? multiply_ragged_tile(tile, count) : multiply_tile(tile, NULL, count);
        }
    }
    if (e && !is_fused)
        finish_rows(e, c.first, c.distance, rows, tile->width);
}

/* After this many tiles have accumulated in float, the sums are flushed to totals in double. */
enum { RUN_TILES = 64 };

/* Adds a matrix to its totals, which start at zero, and rounds the totals back into it. */
static void carry_over(double *totals, float *sums, int64_t distance, int64_t rows, int64_t width)
{
    for (int64_t row = 0; row < rows; row++, totals += width, sums += distance)
        for (int64_t at = 0; at < width; at++)
            sums[at] = (float)(totals[at] += sums[at]);
}

/* Copies the tile's b, whose depth and width are set, into a panel. One of the steps must be 1. */
static void pack_panel(Tile *tile, float *panel, const float *from, int64_t row_step, int64_t column_step)
{
    const int64_t depth = tile->depth, width = tile->width;
    tile->b = panel;
    if (column_step != 1)
        transpose(panel, PANEL_WIDTH, from, column_step, width, depth, true);
    else if (width == PANEL_WIDTH)
        for (int64_t row = 0; row < depth; row++)
            UNROLLED for (int at = 0; at < PANEL_WIDTH; at += LANES)
                store(panel + row * PANEL_WIDTH + at, load(from + row * row_step + at));
    else
        for (int64_t row = 0; row < depth; row++)
            for (int64_t at = 0; at < width; at += LANES)
                store(panel + row * PANEL_WIDTH + at, load_first(from + row * row_step + at, width - at));
}

#endif
