/* The geometry of a 2-D sliding window, and the input rows that its elements (taps) read. */
#ifndef WINDOW_H
#define WINDOW_H

#include "elementwise.h"

INLINE Epilogue epilogue_of(const convolve_args *args)
{
    return (Epilogue){args->scale, args->shift, NULL, args->added, args->activation};
}

/* The axis of the convolution, with a stride of 1, that maps the output's gradient to the data's. */
INLINE Axis reversed_axis(Axis a)
{
    return (Axis){a.steps, a.size, a.kernel, 1, (a.kernel - 1) * a.dilate - a.pad, a.dilate};
}

/* One tap, over a vector of output positions: lane i reads element `start + i * stride` of a row,
   if it exists. */
typedef struct {
    int64_t start, stride, first, end;
    Lanes low, high;
} Tap;

INLINE Tap tap_at(Axis x, int64_t step, int64_t number)
{
    int64_t start = step * x.stride + number * x.dilate - x.pad, steps = least(x.steps - step, LANES);
    int64_t end = least(x.size - start, (steps - 1) * x.stride + 1);
    return (Tap){start,
                 x.stride,
                 start < 0 ? divide_up(-start, x.stride) : 0,
                 end > 0 ? divide_up(end, x.stride) : 0,
                 some_lanes(-start, end),
                 some_lanes(-start - LANES, end - LANES)};
}

/* Lanes in the padding are zero. */
INLINE vec read_tap(const Tap *tap, const float *row)
{
    const float *from = row + tap->start;
    if (tap->stride == 1)
        return load_lanes(from, tap->low);
    if (tap->stride == 2)
        return SHUFFLE(load_lanes(from, tap->low), load_lanes(from + LANES, tap->high), EVENS);
    vec x = splat(0);
    for (int64_t lane = tap->first; lane < tap->end; lane++)
        x[lane] = from[lane * tap->stride];
    return x;
}

INLINE void add_to_tap(const Tap *tap, float *row, vec x)
{
    float *to = row + tap->start;
    if (tap->stride == 1) {
        store_lanes(to, load_lanes(to, tap->low) + x, tap->low);
    } else if (tap->stride == 2) {
        vec low = SHUFFLE(x, splat(0), LOW_HALVES), high = SHUFFLE(x, splat(0), HIGH_HALVES);
        store_lanes(to, load_lanes(to, tap->low) + low, tap->low);
        store_lanes(to + LANES, load_lanes(to + LANES, tap->high) + high, tap->high);
    } else {
        for (int64_t lane = tap->first; lane < tap->end; lane++)
            to[lane * tap->stride] += x[lane];
    }
}

#endif
