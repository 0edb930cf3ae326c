/* Matrix multiplication. The order of summation does not depend on the number of threads. */
#ifndef PRODUCT_H
#define PRODUCT_H

#include "elementwise.h"
#include "tile.h"

/* Work with fewer multiplications than this stays on one thread. */
enum { PRODUCTS_PER_TASK = 1 << 17, MOST_BLOCK_ROWS = 768, FEW_ROWS = 3 };

typedef struct {
    float *c;
    const float *a, *b, *bias;
    int64_t rows, columns, depth, a_row_step, a_step, b_step, b_column_step, activation;
    int64_t block_rows, row_blocks;
} Product;

static void finish_block(const Product *p, float *c, int64_t rows, int64_t column, int64_t width)
{
    if (!p->bias && p->activation == IDENTITY)
        return;
    for (float *row = c; row < c + rows * p->columns; row += p->columns)
        finish(row, row, width, 1, 0, p->bias ? p->bias + column : NULL, p->activation);
}

static void multiply_block(const void *job, int64_t number)
{
    const Product *p = job;
    int64_t row = number % p->row_blocks * p->block_rows, rows = least(p->block_rows, p->rows - row);
    int64_t column = number / p->row_blocks * PANEL_WIDTH, part = even_part(p->depth, PANEL_DEPTH);
    Tile tile = {.a_step = p->a_step, .width = least(PANEL_WIDTH, p->columns - column)};
    RowStarts c = {p->c + row * p->columns + column, p->columns, NULL};
    part = least(round_up(part, LANES), PANEL_DEPTH);
    const int64_t total_count = p->depth > RUN_TILES * part ? rows * tile.width : 0;
    Panel *panel = (Panel *)scratch(FOR_TASK, PANEL_FLOATS + 2 * total_count);
    if (!panel)
        return;
    double *totals = memset(panel + 1, 0, (size_t)total_count * sizeof *totals);
    for (int64_t k = 0, done = 0; k < p->depth; k += part) {
        tile.depth = least(part, p->depth - k);
        tile.adds = done++ % RUN_TILES;
        pack_panel(&tile, panel, p->b + k * p->b_step + column * p->b_column_step, p->b_step,
                   p->b_column_step);
        RowStarts a = {(float *)p->a + row * p->a_row_step + k * p->a_step, p->a_row_step, NULL};
        multiply_panel(&tile, a, c, rows);
        if (total_count && (done % RUN_TILES == 0 || k + part >= p->depth))
            carry_over(totals, c.first, p->columns, rows, tile.width);
    }
    finish_block(p, c.first, rows, column, tile.width);
}

/* For a few samples, transposing the weights would cost more than the multiplication. */
static void multiply_by_dots(const void *job, int64_t number)
{
    const Product *p = job;
    const int64_t first = number * PANEL_WIDTH, width = least(PANEL_WIDTH, p->columns - first);
    for (int64_t column = first; column < first + width; column++)
        for (int64_t row = 0; row < p->rows; row++) {
            const float *a = p->a + row * p->a_row_step, *b = p->b + column * p->b_column_step;
            double total = 0;
            for (int64_t run = 0; run < p->depth; run += 2 * RUN_FLOATS) {
                vec even = splat(0), odd = splat(0);
                int64_t at = run, end = least(run + 2 * RUN_FLOATS, p->depth);
                for (; at + 2 * LANES <= end; at += 2 * LANES) {
                    even = multiply_add(load(a + at), load(b + at), even);
                    odd = multiply_add(load(a + at + LANES), load(b + at + LANES), odd);
                }
                for (; at < end; at += LANES)
                    even = multiply_add(READ(a), READ(b), even);
                total += sum_of_lanes(even + odd);
            }
            p->c[row * p->columns + column] = (float)total;
        }
    finish_block(p, p->c + first, p->rows, first, width);
}

KERNEL(multiply_matrices)
{
    Product p = {.c = args->product, .a = args->left, .b = args->right, .bias = args->bias,
                 .rows = args->rows, .columns = args->columns, .depth = args->depth,
                 .a_row_step = args->left_row_stride, .a_step = args->left_column_stride,
                 .b_step = args->right_row_stride, .b_column_step = args->right_column_stride,
                 .activation = args->activation};
    int64_t panels = divide_up(p.columns, PANEL_WIDTH), work = p.rows * p.columns * p.depth;
    int64_t threads = least(thread_count(), divide_up(work, PRODUCTS_PER_TASK));
    /* With few panels some threads would be idle, so the rows are split among them too. */
    int64_t row_parts = panels % threads && panels < 4 * threads ? threads : 1;
    p.block_rows = even_part(p.rows, least(divide_up(p.rows, row_parts), MOST_BLOCK_ROWS));
    p.row_blocks = divide_up(p.rows, p.block_rows);
    bool by_dots = p.rows <= FEW_ROWS && p.a_step == 1 && p.b_step == 1;
    Task *task = by_dots ? multiply_by_dots : multiply_block;
    int64_t tasks = by_dots ? panels : panels * p.row_blocks;
    if (threads > 1)
        run_tasks(task, &p, tasks);
    else
        for (int64_t number = 0; number < tasks; number++)
            task(&p, number);
}

#endif
