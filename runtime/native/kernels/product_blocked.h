/* Any matrix multiplication, in blocks that fit the caches. */
#ifndef PRODUCT_BLOCKED_H
#define PRODUCT_BLOCKED_H

#include "tile.h"

enum {
    PRODUCTS_PER_TASK = 1 << 17, /* Work with fewer multiplications stays on one thread. */
    SMALL_PRODUCT = 1 << 21,
    MOST_TASK_ROWS = 1536,
    MOST_TASK_COLUMNS = 512,
    BLOCK_ROWS = 144, /* These rows of a stay in the L2 cache while the panels pass. */
    FEW_ROWS = 3,
};

/* c = a b, or c += a b. Each factor is contiguous along one of its axes. In a batch, b and c
   advance with each product, and a and the epilogue's rows repeat after `groups` of them. */
typedef struct {
    float *c;
    const float *a, *b;
    int64_t rows, columns, depth, a_row_step, a_step, b_step, b_column_step, c_step;
    int64_t batch, groups, a_batch_step, b_batch_step, c_batch_step;
    bool adds;
    Epilogue epilogue;
    int64_t task_rows, task_columns, row_parts, column_parts; /* Set by `divide_among`. */
} Product;

INLINE int64_t threads_for(const Product *p)
{
    return least(thread_count(), divide_up(p->batch * most(p->rows, 4) * p->columns * p->depth, PRODUCTS_PER_TASK));
}

static void run_tasks_among(int64_t threads, Task *task, const void *job, int64_t count)
{
    if (threads > 1)
        run_tasks(task, job, count);
    else
        for (int64_t number = 0; number < count; number++)
            task(job, number);
}

/* The part that one task computes, as a product of its own. */
static Product part_of(const Product *whole, int64_t number)
{
    Product p = *whole;
    const int64_t row = number % p.row_parts * p.task_rows, item = number / p.row_parts / p.column_parts;
    const int64_t column = number / p.row_parts % p.column_parts * p.task_columns, group = item % p.groups;
    const int64_t offset = item * p.c_batch_step + row * p.c_step + column;
    p.a += group * p.a_batch_step + row * p.a_row_step;
    p.b += item * p.b_batch_step + column * p.b_column_step;
    p.c += offset;
    p.epilogue = epilogue_from(&p.epilogue, group * p.rows + row, column, offset);
    p.rows = least(p.task_rows, p.rows - row);
    p.columns = least(p.task_columns, p.columns - column);
    return p;
}

/* Prefetches a block of a matrix that is contiguous along one of its axes. */
INLINE Ahead block_ahead(const float *first, int64_t rows, int64_t columns, int64_t row_step,
                         int64_t column_step, int64_t tiles)
{
    if (rows <= 0 || columns <= 0)
        return (Ahead){0};
    return column_step == 1 ? ahead_of(first, rows, columns, row_step, tiles)
                            : ahead_of(first, columns, rows, column_step, tiles);
}

/* Sets or adds the dot products of some vectors with one other. */
INLINE void dot_products(float *to, int64_t to_step, const float *many, int64_t step, const float *one,
                         int64_t end, bool adds, const int count)
{
    double totals[TILE_ROWS] = {0};
    for (int64_t run = 0; run < end; run += 2 * RUN_FLOATS) {
        vec sums[TILE_ROWS] = {0};
        int64_t at = run;
        for (; at + LANES <= least(run + 2 * RUN_FLOATS, end); at += LANES)
            UNROLLED for (int each = 0; each < count; each++)
                sums[each] = multiply_add(load(many + each * step + at), load(one + at), sums[each]);
        if (at < least(run + 2 * RUN_FLOATS, end))
            UNROLLED for (int each = 0; each < count; each++)
                sums[each] = multiply_add(READ(many + each * step), READ(one), sums[each]);
        UNROLLED for (int each = 0; each < count; each++)
            totals[each] += sum_of_lanes(sums[each]);
    }
    UNROLLED for (int each = 0; each < count; each++)
        to[each * to_step] = (float)(adds ? to[each * to_step] + totals[each] : totals[each]);
}

static void multiply_vector(float *to, int64_t to_step, const float *many, int64_t step, int64_t count,
                            const float *one, int64_t depth, bool adds)
{
    int64_t at = 0;
    for (; at + TILE_ROWS <= count; at += TILE_ROWS)
        dot_products(to + at * to_step, to_step, many + at * step, step, one, depth, adds, TILE_ROWS);
    for (; at < count; at++)
        dot_products(to + at * to_step, to_step, many + at * step, step, one, depth, adds, 1);
}

/* For a few samples, transposing the weights would cost more than the multiplication. */
static void multiply_by_dots(const void *job, int64_t number)
{
    const Product p = part_of(job, number);
    for (int64_t column = 0; column < p.columns; column += TILE_ROWS)
        for (int64_t row = 0; row < p.rows; row++)
            multiply_vector(p.c + row * p.c_step + column, 1, p.b + column * p.b_column_step, p.b_column_step,
                            least(TILE_ROWS, p.columns - column), p.a + row * p.a_row_step, p.depth, p.adds);
    finish_rows(&p.epilogue, p.c, p.c_step, p.rows, p.columns);
}

/* Adds the products of one range of the depth. `panels` and `block` are room for b and a. */
static void multiply_slab(const Product *p, int64_t k, Tile *tile, const Epilogue *e, float *panels, float *block)
{
    const int64_t block_rows = round_up(even_part(p->rows, BLOCK_ROWS), TILE_ROWS), depth = tile->depth;
    /* A column or two past the last whole vector, as in 7 x 7 images, are cheaper as dot products. */
    const int64_t odd = p->a_step == 1 && depth >= 8 * LANES && p->columns % LANES <= 2 ? p->columns % LANES : 0;
    const int64_t columns = p->columns - odd, panel_count = most(divide_up(columns, PANEL_WIDTH), 1);
    const int64_t later = least(depth, p->depth - k - depth);
    const float *a = p->a + k * p->a_step, *b = p->b + k * p->b_step;
    for (int64_t column = 0; column < odd; column++)
        for (int64_t at = 0; at < depth; at++)
            block[column * PANEL_DEPTH + at] = b[at * p->b_step + (columns + column) * p->b_column_step];
    for (int64_t row = 0; row < p->rows; row += block_rows) {
        const int64_t rows = least(block_rows, p->rows - row), tiles = divide_up(rows, TILE_ROWS);
        const bool is_last = row + rows == p->rows;
        RowStarts left = {(float *)a + row * p->a_row_step, p->a_row_step, NULL};
        tile->a_step = p->a_step;
        if (p->a_step != 1 && panel_count > 1) {
            transpose(block, PANEL_DEPTH, left.first, p->a_step, depth, rows, true);
            left = (RowStarts){block, PANEL_DEPTH, NULL}, tile->a_step = 1;
        }
        const Ahead next_block = block_ahead(is_last ? a + depth * p->a_step : a + (row + rows) * p->a_row_step,
                                             least(block_rows, is_last ? p->rows : p->rows - row - rows),
                                             is_last ? later : depth, p->a_row_step, p->a_step, tiles * panel_count);
        /* Nothing has prefetched the first block, which another core's cache may hold. */
        const bool is_cold = !k && !row && p->a_step == 1 && rows > TILE_ROWS;
        tile->ahead[0] = is_cold ? ahead_of(a + TILE_ROWS * p->a_row_step, rows - TILE_ROWS, depth, p->a_row_step, tiles - 1) : next_block;
        for (int64_t column = 0; column < columns; column += PANEL_WIDTH) {
            const int64_t next = column + PANEL_WIDTH < columns ? column + PANEL_WIDTH : 0;
            float *panel = panels + (p->rows > block_rows ? column * depth : 0);
            tile->width = least(PANEL_WIDTH, columns - column), tile->b = panel;
            if (!row)
                pack_panel(tile, panel, b + column * p->b_column_step, p->b_step, p->b_column_step);
            tile->ahead[1] = (Ahead){0};
            if (next ? !row : is_last)
                tile->ahead[1] = block_ahead(b + (next ? next * p->b_column_step : depth * p->b_step),
                                             next ? depth : later, least(PANEL_WIDTH, p->columns - next),
                                             p->b_step, p->b_column_step, tiles);
            const int64_t offset = row * p->c_step + column;
            const Epilogue own = e ? epilogue_from(e, row, column, offset) : (Epilogue){0};
            tile->epilogue = e ? &own : NULL;
            multiply_panel(tile, left, (RowStarts){p->c + offset, p->c_step, NULL}, rows);
            if (is_cold && !column)
                tile->ahead[0] = next_block;
        }
        const int64_t offset = row * p->c_step + columns;
        for (int64_t column = 0; column < odd; column++)
            multiply_vector(p->c + offset + column, p->c_step, left.first, left.distance, rows,
                            block + column * PANEL_DEPTH, depth, tile->adds);
        if (e && odd) {
            const Epilogue own = epilogue_from(e, row, columns, offset);
            finish_rows(&own, p->c + offset, p->c_step, rows, odd);
        }
    }
}

static void multiply_part(const void *job, int64_t number)
{
    const Product p = part_of(job, number);
    const int64_t part = least(round_up(even_part(p.depth, PANEL_DEPTH), LANES), PANEL_DEPTH);
    const int64_t total_count = p.depth > RUN_TILES * part ? p.rows * p.columns : 0;
    const int64_t packed = part * (p.rows > BLOCK_ROWS ? round_up(p.columns, PANEL_WIDTH) : PANEL_WIDTH);
    float *panels = scratch(FOR_TASK, packed + BLOCK_ROWS * PANEL_DEPTH + 2 * total_count);
    if (!panels)
        return;
    double *totals = memset(panels + packed + BLOCK_ROWS * PANEL_DEPTH, 0, (size_t)total_count * sizeof *totals);
    for (int64_t k = 0, done = 0; k < p.depth; k += part) {
        const bool is_last = k + part >= p.depth, finishes = is_last && !total_count && !is_empty(&p.epilogue);
        Tile tile = {.depth = least(part, p.depth - k), .adds = done ? done % RUN_TILES : p.adds};
        multiply_slab(&p, k, &tile, finishes ? &p.epilogue : NULL, panels, panels + packed);
        if (done++, total_count && (done % RUN_TILES == 0 || is_last))
            carry_over(totals, p.c, p.c_step, p.rows, p.columns);
    }
    if (total_count)
        finish_rows(&p.epilogue, p.c, p.c_step, p.rows, p.columns);
}

/* Gives each thread a part that is as square as can be, since it reads both of its sides. */
static void divide_among(Product *p, int64_t threads)
{
    const int64_t vectors = divide_up(p->columns, LANES);
    int64_t best = INT64_MAX;
    for (int64_t across = 1; across <= threads; across++) {
        if (threads % across)
            continue;
        const int64_t down = threads / across, step = vectors > 16 * across ? PANEL_WIDTH : LANES;
        const int64_t rows = divide_up(p->rows, round_up(divide_up(p->rows, MOST_TASK_ROWS), down));
        const int64_t parts = round_up(divide_up(p->columns, MOST_TASK_COLUMNS), across);
        const int64_t columns = round_up(divide_up(p->columns, parts), step);
        /* A thread that multiplies by the rows of a weight that it has updated finds them in its own cache. */
        const bool keeps_weights = p->a_step == 1 && p->b_column_step != 1 && down == 1;
        const int64_t area = (divide_up(p->rows, down) + 12) * (divide_up(vectors, across) * LANES + 12);
        /* For a small product it matters more to keep the rows that elementwise kernels give it. */
        const bool keeps_rows = across == 1 && p->rows * p->columns * p->depth < SMALL_PRODUCT;
        const int64_t cost = area * (keeps_rows ? 7 : keeps_weights ? 9 : 10);
        if (cost < best)
            best = cost, p->task_rows = rows, p->task_columns = columns;
    }
    p->row_parts = divide_up(p->rows, p->task_rows);
    p->column_parts = divide_up(p->columns, p->task_columns);
}

static void multiply_blocked(Product p)
{
    const bool by_dots = p.rows <= FEW_ROWS && p.a_step == 1 && p.b_step == 1;
    const int64_t threads = threads_for(&p);
    divide_among(&p, p.batch % threads && p.batch < 8 * threads ? threads : 1);
    Task *task = by_dots ? multiply_by_dots : multiply_part;
    run_tasks_among(threads, task, &p, p.batch * p.row_parts * p.column_parts);
}

#endif
