/* The micro-kernel of every matrix multiplication and convolution, and the packing of its
   operands. */
#ifndef TILE_H
#define TILE_H

#include "vector.h"

/* A tile's sums fill the registers, and a panel of PANEL_DEPTH rows stays in the L1 cache. */
enum {
    TILE_ROWS = 6,
    TILE_VECTORS = LANES == 16 ? 4 : 2,
    PANEL_WIDTH = TILE_VECTORS * LANES,
    PANEL_DEPTH = LANES == 16 ? 144 : 288,
};

/* Sets or adds to c[row][column] the sum over k of a[row][k * a_step] * b[b_rows[k] + column]. Rows
   of b are read in whole vectors. Rows of c may overlap. */
typedef struct {
    const float *a[TILE_ROWS], *b;
    float *c[TILE_ROWS];
    const int64_t *b_rows;
    int64_t a_step, depth, width;
    bool adds;
} Tile;

INLINE void multiply_sized(const Tile *tile, const int rows, const int vectors)
{
    vec sums[TILE_ROWS][TILE_VECTORS];
    const float *a[TILE_ROWS], *panel = tile->b;
    UNROLLED for (int row = 0; row < rows; row++) {
        a[row] = tile->a[row];
        UNROLLED for (int v = 0; v < vectors; v++)
            sums[row][v] = splat(0);
    }
    const int64_t *b_row = tile->b_rows, *last = b_row + tile->depth, a_step = tile->a_step;
    for (int64_t at = 0; b_row < last; b_row++, at += a_step) {
        vec b[TILE_VECTORS];
        const float *from = panel + *b_row;
        UNROLLED for (int v = 0; v < vectors; v++)
            b[v] = load(from + v * LANES);
        UNROLLED for (int row = 0; row < rows; row++) {
            vec factor = splat(a[row][at]);
            UNROLLED for (int v = 0; v < vectors; v++)
                sums[row][v] = multiply_add(factor, b[v], sums[row][v]);
        }
    }
    const int64_t width = tile->width;
    const bool adds = tile->adds;
    UNROLLED for (int row = 0; row < rows; row++) {
        float *c = tile->c[row];
        UNROLLED for (int v = 0; v < vectors; v++) {
            int64_t left = v + 1 < vectors ? LANES : width - v * LANES;
            vec sum = adds ? sums[row][v] + load_first(c + v * LANES, left) : sums[row][v];
            store_first(c + v * LANES, sum, left);
        }
    }
}

#define SIZED(rows, vectors) \
    case rows * 8 + vectors: \
        if (vectors <= TILE_VECTORS) \
            multiply_sized(tile, rows, least(vectors, TILE_VECTORS)); \
        break;
#define ANY_WIDTH(rows) SIZED(rows, 1) SIZED(rows, 2) SIZED(rows, 3) SIZED(rows, 4)

static __attribute__((noinline)) void multiply_tile(const Tile *tile, int64_t rows)
{
    switch (rows * 8 + divide_up(tile->width, LANES)) {
        ANY_WIDTH(1) ANY_WIDTH(2) ANY_WIDTH(3) ANY_WIDTH(4) ANY_WIDTH(5) ANY_WIDTH(6)
    }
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

/* Multiplies every tile along one panel. The last two split their rows evenly, since a thin tile is
   slow. */
static void multiply_panel(Tile *tile, RowStarts a, RowStarts c, int64_t rows)
{
    for (int64_t first = 0, count; first < rows; first += count) {
        int64_t left = rows - first;
        count = left <= TILE_ROWS ? left : least(divide_up(left, 2), TILE_ROWS);
        for (int64_t row = 0; row < count; row++) {
            tile->a[row] = row_start(a, first + row);
            tile->c[row] = row_start(c, first + row);
            /* Prefetches the cache lines in which the sums will be stored. */
            for (int64_t at = 0; at < tile->width; at += 16)
                __builtin_prefetch(tile->c[row] + at, 1);
        }
        multiply_tile(tile, count);
    }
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

/* The size of the equal parts, none above `limit`, into which `total` is split. */
INLINE int64_t even_part(int64_t total, int64_t limit)
{
    return divide_up(total, divide_up(total, limit));
}

/* to[column][row] = from[row][column]. Rows of `to` are written in whole vectors, filled with zeros. */
static void transpose(float *to, int64_t to_distance, const float *from, int64_t from_distance,
                      int64_t rows, int64_t columns)
{
    for (int64_t row = 0; row < rows; row += LANES)
        for (int64_t column = 0; column < columns; column += LANES) {
            vec square[LANES];
            const float *source = from + row * from_distance + column;
            float *target = to + column * to_distance + row;
            Lanes lanes = lanes_before(columns - column);
            UNROLLED for (int at = 0; at < LANES; at++)
                square[at] = row + at < rows ? load_lanes(source + at * from_distance, lanes) : splat(0);
            transpose_square(square);
            UNROLLED for (int at = 0; at < LANES; at++)
                if (column + at < columns)
                    store(target + at * to_distance, square[at]);
        }
}

typedef struct {
    _Alignas(64) float values[PANEL_DEPTH * PANEL_WIDTH];
    int64_t rows[PANEL_DEPTH];
} Panel;

enum { PANEL_FLOATS = sizeof(Panel) / sizeof(float) };

/* Copies the tile's b, whose depth and width are set, into a panel. One of the steps must be 1. */
static void pack_panel(Tile *tile, Panel *packed, const float *from, int64_t row_step, int64_t column_step)
{
    const int64_t depth = tile->depth, width = tile->width;
    float *panel = packed->values;
    tile->b = panel;
    tile->b_rows = packed->rows;
    for (int64_t row = 0; row < depth; row++)
        packed->rows[row] = row * PANEL_WIDTH;
    if (column_step != 1) {
        transpose(panel, PANEL_WIDTH, from, column_step, width, depth);
        return;
    }
    for (int64_t row = 0; row < depth; row++)
        for (int64_t at = 0; at < width; at += LANES)
            store(panel + row * PANEL_WIDTH + at, load_first(from + row * row_step + at, width - at));
}

#endif
