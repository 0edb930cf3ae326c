/* Matrix transposition, in squares of vectors. */
#ifndef TRANSPOSE_H
#define TRANSPOSE_H

#include "vector.h"

INLINE void transpose_square(vec rows[LANES])
{
    UNROLLED for (int width = LANES; width > 1; width /= 2) {
        vec mixed[LANES];
        UNROLLED for (int row = 0; row < LANES / 2; row++) {
            mixed[2 * row] = SHUFFLE(rows[row], rows[row + LANES / 2], LOW_HALVES);
            mixed[2 * row + 1] = SHUFFLE(rows[row], rows[row + LANES / 2], HIGH_HALVES);
        }
        UNROLLED for (int row = 0; row < LANES; row++)
            rows[row] = mixed[row];
    }
}

/* Hides where a pointer came from. The compiler would otherwise keep one for each row, on the stack. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))

INLINE void transpose_whole(float *to, int64_t to_distance, const float *from, int64_t from_distance)
{
#if defined(__AVX2__) && !defined(__AVX512F__)
    const float *lower = from + 4 * from_distance;
    OPAQUE(from);
    OPAQUE(lower);
    /* Loading halves spares the shuffles across them, which are slow. */
    UNROLLED for (int half = 0; half < LANES; half += 4, to += 4 * to_distance) {
        vec r[4];
        UNROLLED for (int row = 0; row < 4; row++)
            r[row] = _mm256_loadu2_m128(lower + row * from_distance + half, from + row * from_distance + half);
        const vec a = _mm256_unpacklo_ps(r[0], r[1]), b = _mm256_unpacklo_ps(r[2], r[3]);
        const vec c = _mm256_unpackhi_ps(r[0], r[1]), d = _mm256_unpackhi_ps(r[2], r[3]);
        OPAQUE(to);
        store(to, _mm256_shuffle_ps(a, b, 0x44));
        store(to + to_distance, _mm256_shuffle_ps(a, b, 0xee));
        store(to + 2 * to_distance, _mm256_shuffle_ps(c, d, 0x44));
        store(to + 3 * to_distance, _mm256_shuffle_ps(c, d, 0xee));
    }
#else
    vec square[LANES];
    UNROLLED for (int at = 0; at < LANES; at++)
        square[at] = load(from + at * from_distance);
    transpose_square(square);
    UNROLLED for (int at = 0; at < LANES; at++)
        store(to + at * to_distance, square[at]);
#endif
}

static __attribute__((noinline)) void transpose_strip(float *to, int64_t to_distance, const float *from,
                                                      int64_t from_distance, int64_t columns)
{
    for (const float *last = from + columns; from < last; from += LANES, to += LANES * to_distance)
        transpose_whole(to, to_distance, from, from_distance);
}

/* to[column][row] = from[row][column]. If it `fills`, rows of `to` are written in whole vectors,
   filled with zeros. */
static void transpose(float *to, int64_t to_distance, const float *from, int64_t from_distance,
                      int64_t rows, int64_t columns, bool fills)
{
    for (int64_t row = 0; row < rows; row += LANES) {
        if (!fills && row && row + LANES > rows)
            row = rows - LANES; /* The last square overlaps the one before it. */
        const int64_t height = least(rows - row, LANES);
        const int64_t whole = height == LANES ? columns / LANES * LANES : 0;
        transpose_strip(to + row, to_distance, from + row * from_distance, from_distance, whole);
        for (int64_t column = whole; column < columns; column += LANES) {
            const int64_t width = least(columns - column, LANES);
            const float *source = from + row * from_distance + column;
            float *target = to + column * to_distance + row;
            if (height == LANES && whole && width > 2) { /* It overlaps the square before it. */
                transpose_whole(target - (LANES - width) * to_distance, to_distance, source - (LANES - width), from_distance);
            } else if (height == LANES && (2 * width <= LANES || LANES < 16)) {
                for (int64_t at = 0; at < width; at++) {
#define PAIR_OF_ROWS(i) source[2 * i * from_distance + at], source[(2 * i + 1) * from_distance + at]
                    store(target + at * to_distance, (vec){EACH_PAIR(PAIR_OF_ROWS)});
                }
            } else {
                vec square[LANES];
                UNROLLED for (int at = 0; at < LANES; at++)
                    square[at] = at < height ? load_first(source + at * from_distance, width) : splat(0);
                transpose_square(square);
                for (int64_t at = 0; at < width; at++)
                    store_first(target + at * to_distance, square[at], fills ? LANES : height);
            }
        }
    }
}

#endif
