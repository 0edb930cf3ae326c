/* The one-dimensional transforms of Winograd's F(m, 3), which gives m outputs of a 3-tap filter
   with m + 2 multiplications.

   F(2, 3) interpolates at 0, 1, -1 and infinity. F(4, 3) uses 0, +-sqrt(1/2), +-sqrt(2) and infinity,
   which round less than small integers do. The Lagrange denominators are in the data's transform,
   to keep the weights' cheap. */
#ifndef WINOGRAD_TRANSFORMS_H
#define WINOGRAD_TRANSFORMS_H

#include "vector.h"

#define NEAR 0.70710678f
#define FAR 1.41421356f

INLINE vec plus(vec a, float factor, vec b) { return multiply_add(splat(factor), b, a); }

/* From m + 2 inputs to m + 2 points. */
INLINE void transform_data(vec *to, const vec *d, const int m)
{
    if (m == 2) {
        to[0] = d[0] - d[2], to[1] = (d[1] + d[2]) * 0.5f, to[2] = (d[2] - d[1]) * 0.5f, to[3] = d[3] - d[1];
        return;
    }
    const vec near_even = plus(d[4], -2, d[2]) * (-1 / 1.5f), near_odd = plus(d[3], -2, d[1]);
    const vec far_even = plus(d[4], -0.5f, d[2]) * (1 / 6.0f), far_odd = plus(d[3], -0.5f, d[1]);
    to[0] = plus(d[0] + d[4], -2.5f, d[2]);
    to[1] = plus(near_even, -NEAR / 1.5f, near_odd), to[2] = plus(near_even, NEAR / 1.5f, near_odd);
    to[3] = plus(far_even, FAR / 6, far_odd), to[4] = plus(far_even, -FAR / 6, far_odd);
    to[5] = plus(d[1] + d[5], -2.5f, d[3]);
}

/* The values at the points of a polynomial with 2 to 4 coefficients: weights, or an output's gradient. */
INLINE void evaluate(vec *to, const vec *g, const int count, const int m)
{
    to[0] = g[0], to[m + 1] = g[count - 1];
    if (m == 2) {
        const vec even = count > 2 ? g[0] + g[2] : g[0];
        to[1] = even + g[1], to[2] = even - g[1];
        return;
    }
    const vec near_even = plus(g[0], 0.5f, g[2]), near_odd = count > 3 ? plus(g[1], 0.5f, g[3]) : g[1];
    const vec far_even = plus(g[0], 2, g[2]), far_odd = count > 3 ? plus(g[1], 2, g[3]) : g[1];
    to[1] = plus(near_even, NEAR, near_odd), to[2] = plus(near_even, -NEAR, near_odd);
    to[3] = plus(far_even, FAR, far_odd), to[4] = plus(far_even, -FAR, far_odd);
}

/* The transpose of `evaluate`: from the points to outputs, or to the gradient of weights. */
INLINE void recombine(vec *to, const vec *p, const int count, const int m)
{
    if (m == 2) {
        to[0] = p[0] + (p[1] + p[2]), to[1] = p[1] - p[2];
        if (count > 2)
            to[2] = p[1] + p[2];
    } else {
        const vec near_sum = p[1] + p[2], far_sum = p[3] + p[4];
        const vec near_gap = (p[1] - p[2]) * NEAR, far_gap = (p[3] - p[4]) * FAR;
        to[0] = p[0] + near_sum + far_sum, to[1] = near_gap + far_gap, to[2] = plus(near_sum * 0.5f, 2, far_sum);
        if (count > 3)
            to[3] = plus(near_gap * 0.5f, 2, far_gap);
    }
    to[count - 1] += p[m + 1];
}

/* Applies a transform along both axes of a square. `READ_AT` gives the element at `row` and `column`,
   and `WRITE_AT` takes the one in `value`. */
#define ON_BOTH_AXES(before, after, READ_AT, TRANSFORM, WRITE_AT) \
    do { \
        vec half_done[6][6], from[6], to[6]; \
        UNROLLED for (int column = 0; column < (before); column++) { \
            UNROLLED for (int row = 0; row < (before); row++) from[row] = READ_AT; \
            TRANSFORM; \
            UNROLLED for (int row = 0; row < (after); row++) half_done[row][column] = to[row]; \
        } \
        UNROLLED for (int row = 0; row < (after); row++) { \
            UNROLLED for (int column = 0; column < (before); column++) from[column] = half_done[row][column]; \
            TRANSFORM; \
            UNROLLED for (int column = 0; column < (after); column++) { \
                const vec value = to[column]; \
                WRITE_AT; \
            } \
        } \
    } while (0)

#endif
