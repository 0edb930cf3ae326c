/* The header of every kernel, compiled once for each PRECISION: 16, 32 or 64 bits. The kernels use
   only what CUDA and C share, so that the emulation can run them on the host. */

typedef long long Index;

#ifdef __CUDACC__
#define DEVICE __device__ __forceinline__
#define ENTRY extern "C" __global__ __launch_bounds__(MOST_THREADS)
#if __CUDA_ARCH__ >= 700
#define BY_VALUE const __grid_constant__
#else
#define BY_VALUE const
#endif
#define UNROLLED _Pragma("unroll")
#define KERNEL_OF(Argument, name) ENTRY void name(BY_VALUE Argument args)

DEVICE float from_half(unsigned short bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

DEVICE unsigned short to_half(float value)
{
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#endif

/* Arrays hold Stored, and arithmetic is in Real. */
#if PRECISION == 16
typedef unsigned short Stored;
typedef float Real;
#define LOAD from_half
#define STORED to_half
#else
#if PRECISION == 32
typedef float Real;
#else
typedef double Real;
#endif
typedef Real Stored;
#define LOAD (Real)
#define STORED (Real)
#endif

typedef struct {
    Index outer, channels, inner;
} Layout;

enum { MOST_AXES = 6 };

typedef struct {
    Index offset, sizes[MOST_AXES], strides[MOST_AXES];
} View;

typedef struct {
    Index size, steps, kernel, stride, pad, dilate;
} Axis;

typedef struct {
    Axis y, x;
} Window;

typedef struct {
    Window window;
    Index samples, groups, channels, filters;
} ConvolutionSizes;

typedef struct {
    Index count;
    double settings[MOST_SETTINGS];
    Stored *arrays[MOST_ARRAYS];
} FormulaArgs;

/* Defines a primitive. The build searches for this macro at the start of a line. */
#define KERNEL(name) KERNEL_OF(name##_args, name)
#define UNBOUNDED ((Real)__int_as_float(0x7f800000))

/* Grid-stride loops: one thread for each element, or one block for each row. */
#define EACH_ELEMENT(at, count)                                                                  \
    for (Index at = (Index)blockIdx.x * blockDim.x + threadIdx.x; at < (count);                  \
         at += (Index)gridDim.x * blockDim.x)
#define EACH_ROW(row, count) for (Index row = blockIdx.x; row < (count); row += gridDim.x)
#define EACH_IN_ROW(at, length) for (Index at = threadIdx.x; at < (length); at += blockDim.x)

/* Unlike fmax and fmin, these propagate a NaN. */
DEVICE Real maximum(Real a, Real b) { return a > b || a != a ? a : b; }
DEVICE Real minimum(Real a, Real b) { return a < b || a != a ? a : b; }

/* A block-wide reduction: every thread gets the result. The block size is a power of two. */
DEVICE double across_block(double value, int takes_maximum)
{
    __shared__ double parts[MOST_THREADS];
    const unsigned own = threadIdx.x;
    parts[own] = value;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        if (own < half)
            parts[own] = takes_maximum ? maximum((Real)parts[own], (Real)parts[own + half])
                                       : parts[own] + parts[own + half];
        __syncthreads();
    }
    value = parts[0];
    __syncthreads();
    return value;
}

DEVICE double block_sum(double value) { return across_block(value, 0); }
DEVICE Real block_maximum(Real value) { return (Real)across_block(value, 1); }

enum { IDENTITY, RELU, TANH, SIGMOID, RELU6, SWISH, HARD_SWISH };

DEVICE Real activated(Real x, Index activation)
{
    switch (activation) {
    case RELU: return maximum(x, 0);
    case RELU6: return minimum(maximum(x, 0), 6);
    case TANH: return tanh(x);
    case SIGMOID: return 1 / (1 + exp(-x));
    case SWISH: return x / (1 + exp(-x));
    case HARD_SWISH: return x * minimum(maximum(x + 3, 0), 6) / 6;
    default: return x;
    }
}

/* An index is truncated and clipped. A NaN is 0. */
DEVICE Index clipped_index(double index, Index length)
{
    return index >= (double)length ? length - 1 : index > 0 ? (Index)index : 0;
}
