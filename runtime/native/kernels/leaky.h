/* The activations that let something through below zero. */
#ifndef LEAKY_H
#define LEAKY_H

#include "elementwise.h"

ELEMENTWISE(leak)
{
    const leak_args own = *args;
    const float slope = (float)own.slope;
    EACH_VECTOR {
        vec x = READ(own.data), bell;
        WRITE(own.output, own.is_gelu ? x * normal_share(x, &bell) : choose(x > 0, x, x * slope));
    }
}

ELEMENTWISE(leak_backward)
{
    const leak_backward_args own = *args;
    const float slope = (float)own.slope;
    EACH_VECTOR {
        vec x = READ(own.data), head = READ(own.gradient), bell;
        if (own.is_gelu) {
            const vec share = normal_share(x, &bell);
            WRITE(own.result, head * multiply_add(x * bell, splat(0.39894228f), share));
        } else {
            WRITE(own.result, choose(x > 0, head, head * slope));
        }
    }
}

/* exp(x) - 1 for the part of x below zero, which keeps its digits near zero. */
INLINE vec fall(vec x)
{
    mask n;
    const vec p = exp_remainder(at_most(at_least(x, splat(-30)), splat(0)), &n), scale = power_of_two(n);
    return choose(x == x, multiply_add(p, scale, scale - 1), x);
}

ELEMENTWISE(bend)
{
    const bend_args own = *args;
    EACH_VECTOR {
        const vec x = READ(own.data);
        WRITE(own.output, (float)own.scale * choose(x > 0, x, (float)own.alpha * fall(x)));
    }
}

ELEMENTWISE(bend_backward)
{
    const bend_backward_args own = *args;
    EACH_VECTOR {
        const vec x = READ(own.data), slope = (float)own.alpha * fall(x) + (float)own.alpha;
        WRITE(own.result, READ(own.gradient) * (float)own.scale * choose(x > 0, splat(1), slope));
    }
}

static void leak_rows(const void *job, int64_t first, int64_t last)
{
    const leak_channels_args own = *(const leak_channels_args *)job;
    for (int64_t row = first, end = own.layout.inner; row < last; row++) {
        const float slope = own.slopes[row % own.layout.channels];
        for (int64_t at = 0; at < end; at += LANES) {
            const vec x = READ(own.data + row * end);
            WRITE(own.output + row * end, choose(x > 0, x, x * slope));
        }
    }
}

KERNEL(leak_channels)
{
    run_ranges(args, leak_rows, args->layout.outer * args->layout.channels, args->layout.inner);
}

static void differentiate_leaky_rows(const void *job, int64_t first, int64_t last)
{
    const leak_channels_backward_args own = *(const leak_channels_backward_args *)job;
    for (int64_t row = first, end = own.layout.inner; row < last; row++) {
        const float slope = own.slopes[row % own.layout.channels];
        double total = 0;
        for (int64_t run = 0; run < end; run += RUN_FLOATS) {
            vec sum = splat(0);
            for (int64_t at = run; at < least(run + RUN_FLOATS, end); at += LANES) {
                const vec x = READ(own.data + row * end), head = READ(own.gradient + row * end);
                sum += head * at_most(x, splat(0));
                if (own.result)
                    WRITE(own.result + row * end, choose(x > 0, head, head * slope));
            }
            total += sum_of_lanes(sum);
        }
        own.of_rows[row] = (float)total;
    }
}

KERNEL(leak_channels_backward)
{
    run_ranges(args, differentiate_leaky_rows, args->layout.outer * args->layout.channels, args->layout.inner);
}

#endif
