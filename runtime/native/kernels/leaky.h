/* The activations that let something through below zero. */
#ifndef LEAKY_H
#define LEAKY_H

#include "elementwise.h"

/* The standard normal distribution's CDF at x, and exp(-x^2 / 2) in `bell`. The tail divided by the
   bell is a polynomial in 1 / (1 + 0.3 |x|), fitted to a relative error of 2e-7. */
INLINE vec normal_share(vec x, vec *bell)
{
    static const float coefficients[] = {0.035428077f, -0.15617757f, 0.20459138f, -0.05206723f,
                                         0.12770998f,  0.10017026f,  0.12071307f, 0.119631946f};
    const vec t = 1 / multiply_add(vec_abs(x), splat(0.3f), splat(1));
    vec ratio = splat(coefficients[0]);
    UNROLLED for (int at = 1; at < 8; at++)
        ratio = multiply_add(ratio, t, splat(coefficients[at]));
    *bell = vec_exp(x * x * -0.5f);
    const vec tail = *bell * (ratio * t);
    return choose(x < 0, tail, 1 - tail);
}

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
