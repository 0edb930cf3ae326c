/* Elementwise kernels. A block processes one tile, and a thread loads all its elements before it
   stores any, since an output may alias an input. */

#define EACH_IN_TILE(part, at, tile, count)                                                      \
    UNROLLED for (int part = 0; part < PER_THREAD; part++)                                       \
        for (Index at = ((Index)(tile) * PER_THREAD + part) * blockDim.x + threadIdx.x, once = 1;\
             once && at < (count); once = 0)

/* The function returns the result, and changes the last `states` of its operands. */
#define DO_TILE(function, settings, result, operands, reads, states, tile, count)                \
    Real x[PER_THREAD][reads];                                                                   \
    EACH_IN_TILE(part, at, tile, count) {                                                        \
        UNROLLED for (int i = 0; i < (reads); i++)                                               \
            x[part][i] = LOAD((operands)[i][at]);                                                \
    }                                                                                            \
    EACH_IN_TILE(part, at, tile, count) {                                                        \
        (result)[at] = STORED(function(settings, x[part]));                                      \
        UNROLLED for (int i = (reads) - (states); i < (reads); i++)                              \
            (operands)[i][at] = STORED(x[part][i]);                                              \
    }

/* The arrays are the result, then the operands. */
#define ELEMENTWISE(name, reads, states)                                                         \
    KERNEL_OF(FormulaArgs, name)                                                                 \
    {                                                                                            \
        DO_TILE(element_of_##name, args.settings, args.arrays[0], args.arrays + 1, reads,        \
                states, blockIdx.x, args.count)                                                  \
    }

/* One optimizer step for many weights. Each has the weight, its gradient and its states as arrays.
   Tiles are numbered consecutively across the weights. */
typedef struct {
    Stored *arrays[MOST_WEIGHTS][MOST_OPERANDS];
    Index counts[MOST_WEIGHTS], first_tiles[MOST_WEIGHTS];
    double rates[MOST_WEIGHTS], decays[MOST_WEIGHTS], settings[MOST_SETTINGS];
    Index weights;
} Updates;

DEVICE int weight_of_tile(const Updates *updates, Index tile)
{
    int first = 0, after = (int)updates->weights;
    while (after - first > 1) {
        const int middle = (first + after) / 2;
        if (updates->first_tiles[middle] <= tile)
            first = middle;
        else
            after = middle;
    }
    return first;
}

/* The last two arguments are the positions of lr and wd among the settings, or -1. */
#define UPDATE_MANY(name, reads, rate_at, decay_at)                                              \
    KERNEL_OF(Updates, name##_many)                                                              \
    {                                                                                            \
        const int own = weight_of_tile(&args, blockIdx.x);                                       \
        double settings[MOST_SETTINGS];                                                          \
        UNROLLED for (int i = 0; i < MOST_SETTINGS; i++)                                         \
            settings[i] = i == (rate_at)    ? args.rates[own]                                    \
                          : i == (decay_at) ? args.decays[own]                                   \
                                            : args.settings[i];                                  \
        DO_TILE(element_of_##name, settings, args.arrays[own][0], args.arrays[own], reads,       \
                (reads) - 2, blockIdx.x - args.first_tiles[own], args.counts[own])               \
    }
