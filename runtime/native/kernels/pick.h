/* One element of each row, chosen by an index. */
#ifndef PICK_H
#define PICK_H

#include "elementwise.h"

static int64_t clipped_index(double index, int64_t length)
{
    return index >= (double)length ? length - 1 : index > 0 ? (int64_t)index : 0;
}

KERNEL(pick_rows)
{
    for (int64_t row = 0; row < args->rows; row++)
        args->output[row] = args->data[row * args->length + clipped_index(args->indices[row], args->length)];
}

static void spread_picked(const void *job, int64_t first, int64_t last)
{
    const pick_rows_backward_args *args = job;
    memset(args->result + first * args->length, 0, (size_t)((last - first) * args->length) * sizeof(float));
    for (int64_t row = first; row < last; row++)
        args->result[row * args->length + clipped_index(args->indices[row], args->length)] = args->gradient[row];
}

KERNEL(pick_rows_backward)
{
    run_ranges(args, spread_picked, args->rows, args->length);
}

#endif
