/* CUDA's names for a C compiler, and a grid that runs on one thread of the host.

   Blocks run one after another. Each thread of a block is a coroutine that runs from one barrier to
   the next. Their order is reversed at every barrier, so that a missing one changes the result. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <tgmath.h>
#include <ucontext.h>

#define DEVICE static inline
#define UNROLLED
#define __shared__ static
#define atomicAdd(place, value) (*(place) += (value))
#define KERNEL_OF(Argument, name)                                                                \
    static void thread_of_##name(const Argument args);                                              \
    const size_t size_of_##name = sizeof(Argument);                                              \
    void name(const void *argument) { thread_of_##name(*(const Argument *)argument); }           \
    static void thread_of_##name(const Argument args)

static struct { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;

DEVICE float __int_as_float(int bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

DEVICE float from_half(unsigned short bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexpf(fraction + 1024, exponent - 25)
                                      : ldexpf(fraction, -24);
    return bits >> 15 ? -size : size;
}

DEVICE unsigned short to_half(float value)
{
    const int sign = signbit(value) ? 0x8000 : 0;
    if (!(fabsf(value) < 65520))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    const int exponent = fabsf(value) < 0x1p-14f ? -14 : ilogbf(value);
    return sign | (((exponent + 14) << 10) + (int)rintf(ldexpf(fabsf(value), 10 - exponent)));
}

/* Newton's method, which approaches from below because erf is concave. */
DEVICE double erfinv(double y)
{
    const double size = fabs(y);
    if (!(size < 1))
        return size == 1 ? y * INFINITY : NAN;
    double x = 0;
    for (int round = 0; round < 50; round++)
        x += (size < 0.5 ? size - erf(x) : erfc(x) - (1 - size)) * 0.886226925452758 * exp(x * x);
    return copysign(x, y);
}

enum { STACK_BYTES = 1 << 16 };
static jmp_buf scheduler, threads[MOST_THREADS];
static unsigned started, finished;
static void (*running)(const void *);
static const void *running_argument;

static __attribute__((noinline)) void __syncthreads(void)
{
    if (!_setjmp(threads[threadIdx.x]))
        _longjmp(scheduler, 1);
}

static void live(void)
{
    for (;; finished++) {
        __syncthreads();
        running(running_argument);
    }
}

/* makecontext gives a thread its stack. Jumps then switch to it without a system call. */
static __attribute__((noinline)) int start_thread(void)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_size = STACK_BYTES;
    if (!(context.uc_stack.ss_sp = malloc(STACK_BYTES)))
        return 0;
    makecontext(&context, live, 0);
    threadIdx.x = started++;
    if (!_setjmp(scheduler))
        setcontext(&context);
    return 1;
}

static __attribute__((noinline)) void resume(unsigned thread)
{
    threadIdx.x = thread;
    if (!_setjmp(scheduler))
        _longjmp(threads[thread], 1);
}

/* Runs the blocks from `first` on. Returns 1 if only some threads reach a barrier, and 2 if memory
   runs out. */
int run_grid(void (*kernel)(const void *), const void *argument, unsigned first, unsigned blocks,
             unsigned block_size)
{
    while (started < block_size)
        if (!start_thread())
            return 2;
    running = kernel, running_argument = argument;
    gridDim.x = blocks, blockDim.x = block_size;
    for (blockIdx.x = first; blockIdx.x < blocks; blockIdx.x++) {
        finished = 0;
        for (unsigned round = blockIdx.x; !finished; round++)
            for (unsigned i = 0; i < block_size; i++)
                resume(round % 2 ? i : block_size - 1 - i);
        if (finished < block_size) {
            started = 0;
            return 1;
        }
    }
    return 0;
}
