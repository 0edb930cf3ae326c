/* Local response normalization with the usual power of 3/4, which two square roots give. */
#ifndef LOCAL_RESPONSE_H
#define LOCAL_RESPONSE_H

#include "elementwise.h"

/* A task has this many positions of one sample, in all the channels. */
enum { RESPONSE_POSITIONS = 16 * LANES };

/* The sum over the channels near one, of values or of their squares. */
INLINE vec nearby(const float *first, int64_t distance, int64_t channel, int64_t channels, int64_t size,
                  int64_t count, const bool squares)
{
    vec sum = splat(0);
    for (int64_t each = most(channel - size / 2, 0); each <= least(channel + size / 2, channels - 1); each++) {
        const vec x = load_first(first + each * distance, count);
        sum += squares ? x * x : x;
    }
    return sum;
}

INLINE vec damping(vec energy)
{
    const vec root = vec_sqrt(energy);
    return 1 / (root * vec_sqrt(root));
}

#define RESPONSE_PART \
    const Layout layout = own.layout; \
    const int64_t parts = divide_up(layout.inner, RESPONSE_POSITIONS), skipped = number % parts * RESPONSE_POSITIONS; \
    const int64_t first = number / parts * layout.channels * layout.inner + skipped; \
    const int64_t end = least(RESPONSE_POSITIONS, layout.inner - skipped); \
    const float weight = (float)(own.alpha / (double)own.size)
#define EACH_RESPONSE \
    for (int64_t channel = 0, start = first; channel < layout.channels; channel++, start += layout.inner) \
        for (int64_t at = 0; at < end; at += LANES)
#define ENERGY \
    ((float)own.bias + weight * nearby(own.data + first + at, layout.inner, channel, layout.channels, own.size, end - at, true))

static void damp_part(const void *job, int64_t number)
{
    const damp_responses_args own = *(const damp_responses_args *)job;
    RESPONSE_PART;
    EACH_RESPONSE WRITE(own.output + start, READ(own.data + start) * damping(ENERGY));
}

KERNEL(damp_responses)
{
    run_tasks(damp_part, args, args->layout.outer * divide_up(args->layout.inner, RESPONSE_POSITIONS));
}

static void differentiate_responses(const void *job, int64_t number)
{
    const damp_responses_backward_args own = *(const damp_responses_backward_args *)job;
    RESPONSE_PART;
    float *shares = scratch(FOR_TASK, layout.channels * RESPONSE_POSITIONS);
    if (!shares)
        return;
    EACH_RESPONSE {
        const vec energy = ENERGY, direct = READ(own.gradient + start) * damping(energy);
        store(shares + channel * RESPONSE_POSITIONS + at, direct * READ(own.data + start) / energy);
        WRITE(own.result + start, direct);
    }
    EACH_RESPONSE {
        const vec passed = nearby(shares + at, RESPONSE_POSITIONS, channel, layout.channels, own.size, LANES, false);
        WRITE(own.result + start, READ(own.result + start) - 1.5f * READ(own.data + start) * (weight * passed));
    }
}

KERNEL(damp_responses_backward)
{
    run_tasks(differentiate_responses, args, args->layout.outer * divide_up(args->layout.inner, RESPONSE_POSITIONS));
}

#endif
