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

#endif
