/* Activations, sums of arrays and random draws. */

KERNEL(activate)
{
    Real x[PER_THREAD] = {0};
    EACH_IN_TILE(part, at, blockIdx.x, args.count)
        x[part] = LOAD(args.data[at]);
    EACH_IN_TILE(part, at, blockIdx.x, args.count)
        args.output[at] = STORED(activated(x[part], args.activation));
}

KERNEL(activate_backward)
{
    Real results[PER_THREAD] = {0};
    EACH_IN_TILE(part, at, blockIdx.x, args.count) {
        const Real y = LOAD(args.output[at]);
        const Real slope = args.activation == RELU   ? (Real)(y > 0)
                           : args.activation == TANH ? 1 - y * y
                                                     : y * (1 - y);
        results[part] = LOAD(args.gradient[at]) * slope;
    }
    EACH_IN_TILE(part, at, blockIdx.x, args.count)
        args.result[at] = STORED(results[part]);
}

KERNEL(sum_arrays)
{
    Real totals[PER_THREAD] = {0};
    for (int term = 0; term < MOST_LISTED && args.terms[term]; term++) {
        EACH_IN_TILE(part, at, blockIdx.x, args.count)
            totals[part] += LOAD(args.terms[term][at]);
    }
    EACH_IN_TILE(part, at, blockIdx.x, args.count)
        args.total[at] = STORED(totals[part]);
}

KERNEL(copy_to_all)
{
    Stored values[PER_THREAD] = {0};
    EACH_IN_TILE(part, at, blockIdx.x, args.count)
        values[part] = args.source[at];
    for (int target = 0; target < MOST_LISTED && args.targets[target]; target++) {
        EACH_IN_TILE(part, at, blockIdx.x, args.count)
            args.targets[target][at] = values[part];
    }
}

KERNEL(finish_product)
{
    EACH_ELEMENT(at, args.rows * args.columns) {
        const Real bias = args.bias ? LOAD(args.bias[at % args.columns]) : 0;
        args.product[at] = STORED(activated(LOAD(args.product[at]) + bias, args.activation));
    }
}

/* SplitMix64, whose draws can be computed in any order. */
KERNEL(draw_uniform)
{
    const int digits = PRECISION == 16 ? 11 : PRECISION == 32 ? 24 : 53;
    EACH_ELEMENT(at, args.count) {
        unsigned long long bits = args.seed + (at + 1ull) * 0x9e3779b97f4a7c15ull;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ull;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebull;
        bits ^= bits >> 31;
        args.output[at] = STORED((Real)(bits >> (64 - digits)) / (Real)(1ull << digits));
    }
}
