/* SIMD vectors of floats, at the instruction set's width, and the functions on them. */
#ifndef VECTOR_H
#define VECTOR_H

#include <math.h>
#include <string.h>

#include "../arguments.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#if defined(__AVX512F__)
enum { LANES = 16 };
#define EACH_PAIR(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#elif defined(__AVX2__)
enum { LANES = 8 };
#define EACH_PAIR(f) f(0), f(1), f(2), f(3)
#else
enum { LANES = 4 };
#define EACH_PAIR(f) f(0), f(1)
#endif

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef double wide_vec __attribute__((vector_size(8 * LANES)));
typedef int32_t mask __attribute__((vector_size(4 * LANES)));
typedef uint32_t bits __attribute__((vector_size(4 * LANES)));
typedef float unaligned __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

#if defined(__clang__)
#define SHUFFLE(a, b, pair) __builtin_shufflevector(a, b, EACH_PAIR(pair))
#else
#define SHUFFLE(a, b, pair) __builtin_shuffle(a, b, (mask){EACH_PAIR(pair)})
#endif
#define IN_ORDER(i) 2 * i, 2 * i + 1
#define LOW_HALVES(i) i, LANES + i
#define HIGH_HALVES(i) LANES / 2 + i, LANES + LANES / 2 + i
#define EVENS(i) 4 * i, 4 * i + 2
#define ODDS(i) 4 * i + 1, 4 * i + 3

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
INLINE int64_t round_up(int64_t a, int64_t b) { return divide_up(a, b) * b; }

/* The size of the equal parts, none above `limit`, into which `total` is split. */
INLINE int64_t even_part(int64_t total, int64_t limit) { return divide_up(total, divide_up(total, limit)); }

/* The length of one of the nearly equal parts of `total`, and its start in `first`. */
INLINE int64_t cut(int64_t total, int64_t parts, int64_t number, int64_t *first)
{
    *first = total * number / parts;
    return total * (number + 1) / parts - *first;
}

/* Subtracting zero keeps a negative zero, which adding it would not. */
INLINE vec splat(float x) { return x - (vec){0}; }
INLINE vec load(const float *from) { return *(const unaligned *)from; }
INLINE void store(float *to, vec x) { *(unaligned *)to = x; }
INLINE vec choose(mask test, vec yes, vec no) { return (vec)((test & (mask)yes) | (~test & (mask)no)); }

/* The lanes from `first` to before `end`, either of which may be out of range. */
INLINE mask lanes_between(int64_t first, int64_t end)
{
    const mask lane = {EACH_PAIR(IN_ORDER)};
    return (lane >= (int32_t)least(most(first, 0), LANES)) & (lane < (int32_t)least(most(end, 0), LANES));
}

/* A lane mask for loads and stores. Masked-out lanes touch no memory. */
#if defined(__AVX512F__)
typedef __mmask16 Lanes;
INLINE Lanes lanes_before(int64_t end) { return (Lanes)((1u << least(most(end, 0), LANES)) - 1); }
INLINE Lanes some_lanes(int64_t first, int64_t end) { return lanes_before(end) & ~lanes_before(first); }
INLINE vec load_lanes(const float *from, Lanes lanes) { return _mm512_maskz_loadu_ps(lanes, from); }
INLINE void store_lanes(float *to, vec x, Lanes lanes) { _mm512_mask_storeu_ps(to, lanes, x); }
#else
typedef mask Lanes;
INLINE Lanes lanes_before(int64_t end) { return lanes_between(0, end); }
INLINE Lanes some_lanes(int64_t first, int64_t end) { return lanes_between(first, end); }
#if defined(__AVX2__)
INLINE vec load_lanes(const float *from, Lanes lanes) { return _mm256_maskload_ps(from, (__m256i)lanes); }
INLINE void store_lanes(float *to, vec x, Lanes lanes) { _mm256_maskstore_ps(to, (__m256i)lanes, x); }
#else
INLINE vec load_lanes(const float *from, Lanes lanes)
{
    if (lanes[0] && lanes[3])
        return load(from);
    return (vec){lanes[0] ? from[0] : 0, lanes[1] ? from[1] : 0, lanes[2] ? from[2] : 0,
                 lanes[3] ? from[3] : 0};
}

INLINE void store_lanes(float *to, vec x, Lanes lanes)
{
    for (int lane = 0; lane < LANES; lane++)
        if (lanes[lane])
            to[lane] = x[lane];
}
#endif
#endif

/* The first `count` elements, which are not negative and may be more than a vector. Other
   lanes read as zero. */
INLINE vec load_first(const float *from, int64_t count)
{
    return count >= LANES ? load(from) : load_lanes(from, lanes_before(count));
}

INLINE void store_first(float *to, vec x, int64_t count)
{
    if (count >= LANES) {
        store(to, x);
        return;
    }
#if defined(__AVX2__) && !defined(__AVX512F__)
    /* On AMD's processors a masked store is microcoded, and much slower than three plain ones. */
    __m128 rest = _mm256_castps256_ps128(x);
    if (count & 4) {
        _mm_storeu_ps(to, rest);
        rest = _mm256_extractf128_ps(x, 1), to += 4;
    }
    if (count & 2) {
        _mm_storeu_si64(to, (__m128i)rest);
        rest = _mm_movehl_ps(rest, rest), to += 2;
    }
    if (count & 1)
        *to = rest[0];
#else
    store_lanes(to, x, lanes_before(count));
#endif
}

/* As in NumPy, a NaN propagates. */
INLINE vec vec_max(vec a, vec b) { return choose((a > b) | (a != a), a, b); }
INLINE vec vec_min(vec a, vec b) { return choose((a < b) | (a != a), a, b); }
INLINE vec vec_abs(vec x) { return (vec)((mask)x & INT32_MAX); }
INLINE vec vec_indicator(mask test) { return (vec)(test & (mask)splat(1)); }
INLINE vec vec_sign(vec x) { return choose(x != x, x, vec_indicator(x > 0) - vec_indicator(x < 0)); }

/* For a bound that is a number. A NaN and the sign of a zero are kept. */
#if defined(__AVX512F__)
INLINE vec at_least(vec x, vec low) { return _mm512_max_ps(low, x); }
INLINE vec at_most(vec x, vec high) { return _mm512_min_ps(high, x); }
#elif defined(__AVX2__)
INLINE vec at_least(vec x, vec low) { return _mm256_max_ps(low, x); }
INLINE vec at_most(vec x, vec high) { return _mm256_min_ps(high, x); }
#else
INLINE vec at_least(vec x, vec low) { return choose(x < low, low, x); }
INLINE vec at_most(vec x, vec high) { return choose(x > high, high, x); }
#endif

INLINE vec vec_limit(vec x, float bound)
{
    return bound > 0 ? vec_min(vec_max(x, splat(-bound)), splat(bound)) : x;
}

INLINE vec vec_sqrt(vec x)
{
#if defined(__AVX512F__)
    return _mm512_sqrt_ps(x);
#elif defined(__AVX2__)
    return _mm256_sqrt_ps(x);
#elif defined(__aarch64__)
    return vsqrtq_f32(x);
#else
    return (vec){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}

/* An explicit fused multiply-add. The compiler never fuses, so that formulas round exactly as in
   NumPy. */
INLINE vec multiply_add(vec a, vec b, vec c)
{
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

INLINE float sum_of_lanes(vec x)
{
#if defined(__AVX512F__)
    return _mm512_reduce_add_ps(x);
#else
#if defined(__AVX2__)
    const __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
#else
    const vec four = x;
#endif
    return (four[0] + four[2]) + (four[1] + four[3]);
#endif
}

/* A long sum adds this many terms in each lane, and then moves them to a total in double. */
enum { RUN_TERMS = 64, RUN_FLOATS = RUN_TERMS * LANES };

/* Adding it leaves the nearest integer in the low bits, with the bias of a float's exponent. */
#define EXPONENT_SHIFTER splat(0x1.8p23f + 127)

/* exp(x) is 2^n (1 + p), with p from Taylor's series of exp(r) - 1 for r within ln(2) / 2. */
INLINE vec exp_remainder(vec x, mask *n)
{
    const vec shifter = EXPONENT_SHIFTER;
    vec shifted = multiply_add(x, splat(1.44269504f), shifter), whole = shifted - shifter;
    *n = (mask)((bits)shifted - (bits)shifter);
    vec r = multiply_add(whole, splat(-0x1.62e4p-1f), x);
    r = multiply_add(whole, splat(-0x1.7f7d1cp-20f), r);
    vec p = multiply_add(r, splat(1.0f / 5040), splat(1.0f / 720));
    p = multiply_add(r, p, splat(1.0f / 120));
    p = multiply_add(r, p, splat(1.0f / 24));
    p = multiply_add(r, p, splat(1.0f / 6));
    p = multiply_add(r, p, splat(0.5f));
    return multiply_add(r * r, p, r);
}

/* The shift keeps only the shifter's bias. After `exp_remainder`, the compiler cancels the sum. */
INLINE vec power_of_two(mask n) { return (vec)(((bits)n + (bits)EXPONENT_SHIFTER) << 23); }

INLINE vec vec_exp(vec x)
{
    mask n;
    vec p = exp_remainder(at_most(at_least(x, splat(-104)), splat(89)), &n);
    /* In two factors, so that results overflow and become subnormal where they should. A result of
       zero, as under an attention mask, is not reached by underflow, which is slow. */
    return (vec)(~(x < -104) & (mask)(1 + p)) * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
}

/* Cheaper, for a term of a sum with 1. It stops falling at 1e-38, and overflows from 88.4 on. */
INLINE vec bounded_exp(vec x)
{
    mask n;
    const vec p = exp_remainder(at_most(at_least(x, splat(-87)), splat(89)), &n), scale = power_of_two(n);
    return (1 + p) * scale;
}

INLINE vec vec_sigmoid(vec x) { return 1 / (1 + bounded_exp(-x)); }

INLINE vec polynomial(vec x, const float *coefficients, const int count)
{
    vec sum = splat(coefficients[0]);
    UNROLLED for (int at = 1; at < count; at++)
        sum = multiply_add(sum, x, splat(coefficients[at]));
    return sum;
}

/* The standard normal distribution's CDF at x, and exp(-x^2 / 2) in `bell`. The tail divided by the
   bell is a polynomial in 1 / (1 + 0.3 |x|), fitted to a relative error of 2e-7. */
INLINE vec normal_share(vec x, vec *bell)
{
    static const float coefficients[] = {0.035428077f, -0.15617757f, 0.20459138f, -0.05206723f,
                                         0.12770998f,  0.10017026f,  0.12071307f, 0.119631946f};
    const vec t = 1 / multiply_add(vec_abs(x), splat(0.3f), splat(1));
    /* Below 1e-35 the bell is zero, so that no product with it is a slow subnormal. */
    const vec exponent = at_least(x * x * -0.5f, splat(-80));
    mask n;
    const vec p = exp_remainder(exponent, &n), scale = (vec)((exponent != -80) & (mask)power_of_two(n));
    *bell = multiply_add(p, scale, scale);
    const vec tail = *bell * (polynomial(t, coefficients, 8) * t);
    return choose(x < 0, tail, 1 - tail);
}

/* Below 1, where the normal tail would cancel, erf(x) / x is a polynomial in x^2. */
INLINE vec vec_erf(vec x)
{
    static const float coefficients[] = {7.847018e-05f, -0.00080081157f, 0.0051880903f, -0.026853686f,
                                         0.112835824f,  -0.37612626f,    1.1283791f};
    vec bell, size = at_most(vec_abs(x), splat(4));
    const vec far = 1 - 2 * normal_share(size * -1.41421356f, &bell);
    const vec magnitude = choose(size < 1, size * polynomial(size * size, coefficients, 7), far);
    return (vec)((mask)magnitude | ((mask)x & INT32_MIN));
}

INLINE vec vec_tanh(vec x)
{
    mask n;
    const vec p = exp_remainder(at_most(vec_abs(x + x), splat(20)), &n), scale = power_of_two(n);
    const vec grown = multiply_add(p, scale, scale - 1);
    return (vec)((mask)(grown / (grown + 2)) | ((mask)x & INT32_MIN));
}

#endif
