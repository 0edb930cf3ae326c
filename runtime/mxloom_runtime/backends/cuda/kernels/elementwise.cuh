/* Activations, sums of arrays and random draws. */

/* reals: the activation. */
DEVICE Real element_of_activate(const double *settings, Real *x)
{
    return activated(x[0], (Index)settings[0]);
}
ELEMENTWISE(activate, 1, 0)

/* The operands are the head gradient and the output. */
DEVICE Real element_of_activate_backward(const double *settings, Real *x)
{
    const int activation = (int)settings[0];
    const Real y = x[1];
    return x[0] * (activation == RELU ? (Real)(y > 0) : activation == TANH ? 1 - y * y : y * (1 - y));
}
ELEMENTWISE(activate_backward, 2, 0)

/* arrays: total, then terms up to a null. The total may be the first term. sizes: count. */
KERNEL(sum_arrays)
{
    Real totals[PER_THREAD] = {0};
    for (int term = 1; term < MOST_ARRAYS && c.arrays[term]; term++) {
        EACH_IN_TILE(part, at, blockIdx.x, c.sizes[0])
            totals[part] += LOAD(c.arrays[term][at]);
    }
    EACH_IN_TILE(part, at, blockIdx.x, c.sizes[0])
        c.arrays[0][at] = STORED(totals[part]);
}

/* arrays: source, then targets up to a null. sizes: count. */
KERNEL(copy_to_all)
{
    Stored values[PER_THREAD] = {0};
    EACH_IN_TILE(part, at, blockIdx.x, c.sizes[0])
        values[part] = c.arrays[0][at];
    for (int target = 1; target < MOST_ARRAYS && c.arrays[target]; target++) {
        EACH_IN_TILE(part, at, blockIdx.x, c.sizes[0])
            c.arrays[target][at] = values[part];
    }
}

/* arrays: a matrix, a bias for each column or null. sizes: count, columns, activation. */
KERNEL(finish_product)
{
    EACH_ELEMENT(at, c.sizes[0]) {
        const Real bias = c.arrays[1] ? LOAD(c.arrays[1][at % c.sizes[1]]) : 0;
        c.arrays[0][at] = STORED(activated(LOAD(c.arrays[0][at]) + bias, c.sizes[2]));
    }
}

/* SplitMix64, whose draws can be computed in any order. They are from 0 up to but not including 1.
   arrays: output. sizes: count, seed. */
KERNEL(draw_uniform)
{
    const int digits = PRECISION == 16 ? 11 : PRECISION == 32 ? 24 : 53;
    EACH_ELEMENT(at, c.sizes[0]) {
        unsigned long long bits = c.sizes[1] + (at + 1ull) * 0x9e3779b97f4a7c15ull;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ull;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebull;
        bits ^= bits >> 31;
        c.arrays[0][at] = STORED((Real)(bits >> (64 - digits)) / (Real)(1ull << digits));
    }
}
