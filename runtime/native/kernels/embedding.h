/* Rows of a table, chosen by ids of any dtype. */
#ifndef EMBEDDING_H
#define EMBEDDING_H

#include "pick.h"

/* Zeros and subnormals come out as other small fractions, which are the same id. */
static double from_half(uint16_t half)
{
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const double size = exponent == 31 ? (fraction ? NAN : INFINITY) : ldexp(1024 + fraction, exponent - 25);
    return half >> 15 ? -size : size;
}

/* The dtype is numbered as in parameter files. */
static int64_t row_of(const void *ids, int64_t at, int64_t dtype, int64_t rows)
{
    switch (dtype) {
    case 0: return clipped_index(((const float *)ids)[at], rows);
    case 1: return clipped_index(((const double *)ids)[at], rows);
    case 2: return clipped_index(from_half(((const uint16_t *)ids)[at]), rows);
    case 4: return clipped_index(((const int32_t *)ids)[at], rows);
    case 5: return clipped_index(((const int8_t *)ids)[at], rows);
    case 6: return clipped_index((double)((const int64_t *)ids)[at], rows);
    default: return clipped_index(((const uint8_t *)ids)[at], rows);
    }
}

static void copy_chosen(const void *job, int64_t begin, int64_t end)
{
    const embed_args own = *(const embed_args *)job;
    for (int64_t at = begin; at < end; at++)
        memcpy(own.output + at * own.width, own.table + row_of(own.ids, at, own.id_type, own.rows) * own.width,
               (size_t)own.width * sizeof(float));
}

KERNEL(embed)
{
    run_ranges(args, copy_chosen, args->count, args->width);
}

/* The ids that choose one row form a linked list, which ends with -1. */
typedef struct {
    const spread_embedded_args *args;
    const int64_t *first, *next;
} Choices;

static void total_chosen(const void *job, int64_t first_row, int64_t last_row)
{
    const Choices *c = job;
    const int64_t end = c->args->width;
    for (int64_t row = first_row; row < last_row; row++) {
        float *result = c->args->result + row * end;
        const int64_t first = c->first[row];
        if (first < 0)
            memset(result, 0, (size_t)end * sizeof *result);
        else if (c->next[first] < 0)
            memcpy(result, c->args->gradient + first * end, (size_t)end * sizeof *result);
        else
            for (int64_t at = 0; at < end; at += LANES) {
                wide_vec total = {0};
                for (int64_t id = first; id >= 0; id = c->next[id])
                    total += __builtin_convertvector(READ(c->args->gradient + id * end), wide_vec);
                WRITE(result, __builtin_convertvector(total, vec));
            }
    }
}

KERNEL(spread_embedded)
{
    int64_t *first = (int64_t *)scratch(FOR_CALL, 2 * (args->rows + args->count));
    if (!first)
        return;
    int64_t *next = (int64_t *)memset(first, -1, (size_t)args->rows * sizeof *first) + args->rows;
    for (int64_t id = args->count - 1; id >= 0; id--) {
        const int64_t row = row_of(args->ids, id, args->id_type, args->rows);
        next[id] = first[row], first[row] = id;
    }
    run_ranges(&(Choices){args, first, next}, total_chosen, args->rows, args->width);
}

#endif
