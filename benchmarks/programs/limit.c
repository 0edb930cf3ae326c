/* Prints how many float32 multiply-adds one thread does in a second, at best. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

/* Enough independent sums to hide the latency of each. */
enum { SUMS = 12, STEPS = 1 << 21, TRIES = 30 };
typedef float vec __attribute__((vector_size(4 * LANES)));
static volatile vec factor, sink;

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(void)
{
    double best = 0;
    for (int try = 0; try < TRIES; try++) {
        vec sums[SUMS], a = factor, b = factor;
        _Pragma("GCC unroll 12") for (int at = 0; at < SUMS; at++) sums[at] = factor;
        const double start = seconds();
        for (int step = 0; step < STEPS; step++)
            _Pragma("GCC unroll 12") for (int at = 0; at < SUMS; at++) sums[at] = sums[at] * a + b;
        _Pragma("GCC unroll 12") for (int at = 0; at < SUMS; at++) sink = sums[at];
        const double rate = (double)LANES * SUMS * STEPS / (seconds() - start);
        best = rate > best ? rate : best;
    }
    printf("%g\n", best);
}
