/* The AVX-512 intrinsics that the kernels use, in plain C, so that any processor can test that width. */
#include <math.h>

typedef float __m512 __attribute__((vector_size(64)));
typedef unsigned short __mmask16;

#define LANE_BY_LANE(value) \
    __m512 result; \
    for (int i = 0; i < 16; i++) \
        result[i] = value; \
    return result
#define INTRINSIC static __attribute__((noinline, unused))

INTRINSIC __m512 _mm512_fmadd_ps(__m512 a, __m512 b, __m512 c) { LANE_BY_LANE(fmaf(a[i], b[i], c[i])); }
INTRINSIC __m512 _mm512_max_ps(__m512 a, __m512 b) { LANE_BY_LANE(a[i] > b[i] ? a[i] : b[i]); }
INTRINSIC __m512 _mm512_min_ps(__m512 a, __m512 b) { LANE_BY_LANE(a[i] < b[i] ? a[i] : b[i]); }
INTRINSIC __m512 _mm512_sqrt_ps(__m512 a) { LANE_BY_LANE(sqrtf(a[i])); }
INTRINSIC __m512 _mm512_maskz_loadu_ps(__mmask16 lanes, const float *from) { LANE_BY_LANE(lanes >> i & 1 ? from[i] : 0); }

INTRINSIC void _mm512_mask_storeu_ps(float *to, __mmask16 lanes, __m512 a)
{
    for (int i = 0; i < 16; i++)
        if (lanes >> i & 1)
            to[i] = a[i];
}

INTRINSIC float _mm512_reduce_add_ps(__m512 a)
{
    for (int half = 8; half; half /= 2)
        for (int i = 0; i < half; i++)
            a[i] += a[i + half];
    return a[0];
}
