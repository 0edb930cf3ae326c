/* Matrix multiplication. The order of summation does not depend on the number of threads. */
#ifndef PRODUCT_H
#define PRODUCT_H

#include "product_blocked.h"
#include "product_streamed.h"

enum { MOST_PACKED = 208, FEWEST_STREAMED = 1 << 16 };

/* The threads exchange the packed factor, which only many weights repay. */
static bool suits_streaming(const Product *p, int64_t streamed, int64_t packed)
{
    return p->batch == 1 && p->a_step == 1 && !p->adds && p->depth <= RUN_TILES * PANEL_DEPTH &&
           packed <= MOST_PACKED && streamed >= 4 * packed && p->depth >= 64 &&
           streamed * p->depth >= FEWEST_STREAMED;
}

static void multiply(Product p)
{
    p.batch = most(p.batch, 1), p.groups = most(p.groups, 1);
    if (p.b_step == 1 && p.rows > FEW_ROWS && !p.epilogue.shift && suits_streaming(&p, p.columns, p.rows))
        multiply_streamed(&p, true);
    else if (p.b_column_step == 1 && suits_streaming(&p, p.rows, p.columns))
        multiply_streamed(&p, false);
    else
        multiply_blocked(p);
}

KERNEL(multiply_matrices)
{
    multiply((Product){.c = args->product, .a = args->left, .b = args->right, .rows = args->rows,
                       .columns = args->columns, .depth = args->depth, .a_row_step = args->left_row_stride,
                       .a_step = args->left_column_stride, .b_step = args->right_row_stride,
                       .b_column_step = args->right_column_stride, .c_step = args->columns,
                       .epilogue = {.bias = args->bias, .activation = args->activation}});
}

KERNEL(multiply_batches)
{
    const int64_t rows = args->rows, columns = args->columns, depth = args->depth;
    const bool left = args->left_is_transposed, right = args->right_is_transposed;
    multiply((Product){.c = args->products, .a = args->left, .b = args->right, .rows = rows, .columns = columns,
                       .depth = depth, .a_row_step = left ? 1 : depth, .a_step = left ? rows : 1,
                       .b_step = right ? 1 : columns, .b_column_step = right ? depth : 1, .c_step = columns,
                       .batch = args->batch, .groups = args->batch, .a_batch_step = rows * depth,
                       .b_batch_step = depth * columns, .c_batch_step = rows * columns});
}

static void multiply_view(const void *job, int64_t item)
{
    enum { BATCH = MOST_AXES - 3, ROWS, COLUMNS };
    const multiply_views_args *args = job;
    const View *a = &args->left_view, *b = &args->right_view, *c = &args->products_view;
    const Product p = {.c = args->products + c->offset + item * c->strides[BATCH], .c_step = c->strides[ROWS],
                       .a = args->left + a->offset + item * a->strides[BATCH], .a_row_step = a->strides[ROWS],
                       .a_step = a->strides[COLUMNS], .b = args->right + b->offset + item * b->strides[BATCH],
                       .b_step = b->strides[ROWS], .b_column_step = b->strides[COLUMNS], .rows = c->sizes[ROWS],
                       .columns = c->sizes[COLUMNS], .depth = a->sizes[COLUMNS]};
    multiply(p);
    for (float *row = p.c; args->scale != 1 && row < p.c + p.rows * p.c_step; row += p.c_step)
        finish(row, row, p.columns, (float)args->scale, -0.0f, NULL, IDENTITY);
}

KERNEL(multiply_views)
{
    run_tasks(multiply_view, args, args->products_view.sizes[MOST_AXES - 3]);
}

#endif
