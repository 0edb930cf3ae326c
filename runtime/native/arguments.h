/* The types that kernels' arguments are made of. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include "kernel_call.h"

typedef int64_t Index;
typedef float Stored;
typedef float Real;

enum { MOST_ARRAYS = 12, MOST_LISTED = 11 };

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
    Index samples, groups, channels, filters; /* The last two are for one group. */
} ConvolutionSizes;

typedef struct {
    Index count;
    const double *settings;
    float *arrays[MOST_ARRAYS];
} FormulaArgs;

#include "generated/primitives.h"

/* Defines a primitive. The build searches for this macro at the start of a line. */
#define KERNEL(name) \
    static void name(const name##_args *args); \
    static void name##_entry(const void *args) { name(args); } \
    static void name(const name##_args *args)

#endif
