/* Matrix multiplication of many weights with few samples or positions. The small factor is packed
   once, for all threads. The weights are read in place and in order, a tile of rows at a time, which
   stays in the L1 cache while the panels pass. */
#ifndef PRODUCT_STREAMED_H
#define PRODUCT_STREAMED_H

#include "product_blocked.h"

enum { STREAMED_DEPTH = 768, STREAMED_SLAB_FLOATS = 3 << 15, STREAMED_TILES = 8, PACKED_RUN = 128 };

/* The sums have a row for each row of `weights`. If it `is_transposed`, they are the columns of c. */
typedef struct {
    const Product *product;
    bool is_transposed;
    const float *weights, *data;
    int64_t rows, distance, columns, data_step, data_column_step;
    int64_t odd; /* Columns past the last whole vector, as in 7 x 7 images, that are cheaper as dot products. */
    int64_t slab, panel_count, tasks;
    float *packed; /* The panels of each slab, and then the odd columns. */
} Stream;

INLINE float *odd_column(const Stream *s, int64_t number)
{
    return s->packed + (s->panel_count * PANEL_WIDTH + number) * s->product->depth;
}

/* A task has a run of the depth, as the one that wrote the data often had. */
static void pack_data(const void *job, int64_t number)
{
    const Stream *s = job;
    const int64_t runs = divide_up(s->slab, PACKED_RUN), slab = number / runs * s->slab, k = number % runs * PACKED_RUN;
    const int64_t depth = least(s->slab, s->product->depth - slab), whole = s->columns - s->odd;
    const float *from = s->data + (slab + k) * s->data_step;
    Tile tile = {.depth = least(PACKED_RUN, depth - k)};
    for (int64_t column = 0; column < whole && tile.depth > 0; column += PANEL_WIDTH) {
        tile.width = least(PANEL_WIDTH, whole - column);
        pack_panel(&tile, s->packed + (slab * s->panel_count + k) * PANEL_WIDTH + column * depth,
                   from + column * s->data_column_step, s->data_step, s->data_column_step);
    }
    for (int64_t column = 0; column < s->odd; column++)
        for (int64_t at = 0; at < tile.depth; at++)
            odd_column(s, column)[slab + k + at] = from[at * s->data_step + (whole + column) * s->data_column_step];
}

/* One tile of weights over one slab. */
typedef struct {
    const float *a[TILE_ROWS], *coming[TILE_ROWS];
    int64_t depth, pitch;
    bool adds;
} StreamedTile;

/* It prefetches some rows of the coming tile as it goes. All at once, they would stall the arithmetic. */
INLINE void multiply_in_stream(const StreamedTile *tile, const float *b, float *c, int64_t first_coming,
                               int64_t last_coming, const int vectors)
{
    const int rows = TILE_ROWS;
    vec sums[TILE_ROWS][TILE_VECTORS];
    const float *a[TILE_ROWS];
    EACH_SUM a[row] = tile->a[row], sums[row][v] = splat(0);
    int64_t k = 0;
    for (; k + LINE <= tile->depth; k += LINE) {
        for (int64_t row = first_coming; row < last_coming; row++)
            __builtin_prefetch(tile->coming[row] + k, 0, 2);
        UNROLLED for (int at = 0; at < LINE; at++, b += PANEL_WIDTH)
            add_outer_product(sums, a, k + at, b, rows, vectors);
    }
    for (; k < tile->depth; k++, b += PANEL_WIDTH)
        add_outer_product(sums, a, k, b, rows, vectors);
    if (tile->adds)
        EACH_SUM sums[row][v] += load(c + row * tile->pitch + v * LANES);
    EACH_SUM store(c + row * tile->pitch + v * LANES, sums[row][v]);
}

static __attribute__((noinline)) void pass_panels(const StreamedTile *tile, const float *b, float *c, int64_t columns)
{
    const int64_t per_panel = divide_up(TILE_ROWS, divide_up(columns, PANEL_WIDTH));
    for (int64_t row = 0; columns > 0; columns -= PANEL_WIDTH, b += tile->depth * PANEL_WIDTH, c += PANEL_WIDTH, row += per_panel)
        UNROLLED for (int vectors = 1; vectors <= TILE_VECTORS; vectors++)
            if (divide_up(least(columns, PANEL_WIDTH), LANES) == vectors)
                multiply_in_stream(tile, b, c, row, least(row + per_panel, TILE_ROWS), vectors);
}

static void write_sums(const Stream *s, const float *sums, int64_t pitch, int64_t first, int64_t rows)
{
    const Product *p = s->product;
    const int64_t offset = s->is_transposed ? first : first * p->c_step;
    if (s->is_transposed) {
        const Epilogue e = epilogue_from(&p->epilogue, 0, first, offset);
        transpose(p->c + offset, p->c_step, sums, pitch, rows, s->columns, false);
        finish_rows(&e, p->c + offset, p->c_step, s->columns, rows);
    } else {
        const Epilogue e = epilogue_from(&p->epilogue, first, 0, offset);
        finish_into(&e, p->c + offset, p->c_step, sums, pitch, rows, s->columns);
    }
}

static void stream_rows(const void *job, int64_t number)
{
    const Stream *s = job;
    const int64_t tiles = divide_up(s->rows, TILE_ROWS), total = s->product->depth, whole = s->columns - s->odd;
    const int64_t first = tiles * number / s->tasks * TILE_ROWS;
    const int64_t last = least(tiles * (number + 1) / s->tasks * TILE_ROWS, s->rows);
    StreamedTile tile = {.pitch = round_up(s->columns, LINE) + LINE};
    float *sums = scratch(FOR_TASK, STREAMED_TILES * TILE_ROWS * tile.pitch);
    if (!sums)
        return;
    for (int64_t k = 0; k < total; k += s->slab)
        for (int64_t top = first; top < last; top += TILE_ROWS) {
            const bool turns = top + TILE_ROWS >= last, ends = k + s->slab >= total;
            const int64_t next = turns && !ends ? first : top + TILE_ROWS, next_k = !turns ? k : ends ? 0 : k + s->slab;
            for (int64_t row = 0; row < TILE_ROWS; row++) {
                tile.a[row] = s->weights + least(top + row, s->rows - 1) * s->distance + k;
                tile.coming[row] = s->weights + least(next + row, s->rows - 1) * s->distance + next_k;
            }
            tile.depth = least(s->slab, total - k), tile.adds = k;
            float *c = sums + (top - first) * tile.pitch;
            if (whole)
                pass_panels(&tile, s->packed + k * s->panel_count * PANEL_WIDTH, c, whole);
            for (int64_t column = 0; column < s->odd; column++)
                multiply_vector(c + whole + column, tile.pitch, tile.a[0], s->distance, least(TILE_ROWS, last - top),
                                odd_column(s, column) + k, tile.depth, k);
        }
    write_sums(s, sums, tile.pitch, first, last - first);
}

/* The weights are b if the product `is_transposed`, and otherwise a. They are contiguous along the depth. */
static void multiply_streamed(const Product *p, bool is_transposed)
{
    Stream s = {p, false, p->a, p->b, p->rows, p->a_row_step, p->columns, p->b_step, p->b_column_step, .odd = 0};
    if (is_transposed)
        s = (Stream){p, true, p->b, p->a, p->columns, p->b_column_step, p->rows, p->a_step, p->a_row_step, .odd = 0};
    const int64_t threads = threads_for(p), tiles = divide_up(s.rows, TILE_ROWS);
    s.odd = s.columns % LANES <= LANES / 4 ? s.columns % LANES : 0;
    s.panel_count = divide_up(s.columns - s.odd, PANEL_WIDTH);
    const int64_t fitting = STREAMED_SLAB_FLOATS / (most(s.panel_count, 1) * PANEL_WIDTH);
    s.slab = round_up(even_part(p->depth, least(STREAMED_DEPTH, fitting)), LINE);
    s.tasks = least(round_up(divide_up(tiles, STREAMED_TILES), threads), tiles);
    if (!(s.packed = scratch(FOR_NESTED_CALL, (s.panel_count * PANEL_WIDTH + s.odd) * p->depth)))
        return;
    run_tasks_among(s.columns * p->depth > ELEMENTS_PER_TASK ? threads : 1, pack_data, &s,
                    divide_up(p->depth, s.slab) * divide_up(s.slab, PACKED_RUN));
    run_tasks_among(threads, stream_rows, &s, s.tasks);
}

#endif
