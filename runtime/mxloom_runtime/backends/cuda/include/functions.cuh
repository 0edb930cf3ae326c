/* The functions of the spec's formulas that CUDA lacks. */

DEVICE Real square(Real x) { return x * x; }
DEVICE Real sign(Real x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x; }
DEVICE Real limit(Real x, Real bound) { return bound > 0 ? minimum(maximum(x, -bound), bound) : x; }

/* It has the sign of the divisor. */
DEVICE Real modulo(Real dividend, Real divisor)
{
    const Real rest = fmod(dividend, divisor);
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

/* Reflected to the right of 0, shifted to 10 or more, and there summed as an asymptotic series. */
DEVICE Real digamma(double x)
{
    const double pi = 3.141592653589793;
    double total = 0;
    if (x < 0) {
        if (x == floor(x))
            return (Real)__int_as_float(0x7fc00000);
        total = -pi / tan(pi * (x - floor(x)));
        x = 1 - x;
    }
    for (; x < 10; x += 1)
        total -= 1 / x;
    const double y = 1 / (x * x);
    const double tail = 1. / 240 - y * (1. / 132 - y * (691. / 32760 - y / 12));
    return (Real)(total + log(x) - 0.5 / x - y * (1. / 12 - y * (1. / 120 - y * (1. / 252 - y * tail))));
}
