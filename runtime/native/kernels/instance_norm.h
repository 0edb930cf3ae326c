/* Normalization of each sample's channels, or groups of them, by their own statistics. */
#ifndef INSTANCE_NORM_H
#define INSTANCE_NORM_H

#include "layer_norm.h"

static void standardize_instances(const void *job, int64_t first, int64_t last)
{
    const instance_norm_args own = *(const instance_norm_args *)job;
    for (int64_t row = first, end = own.layout.inner; row < last; row++) {
        float mean;
        const float inverse = measure_row(own.data + row * end, end, own.eps, &mean);
        const int64_t channel = row % own.layout.channels;
        const vec scale = splat(inverse * own.gamma[channel]), beta = splat(own.beta[channel]);
        own.means[row] = mean, own.inverses[row] = inverse;
        for (int64_t at = 0; at < end; at += LANES)
            WRITE(own.output + row * end, activated(multiply_add(READ(own.data + row * end) - mean, scale, beta), own.activation));
    }
}

KERNEL(instance_norm)
{
    run_ranges(args, standardize_instances, args->layout.outer * args->layout.channels, args->layout.inner);
}

static void differentiate_instances(const void *job, int64_t first, int64_t last)
{
    const instance_norm_backward_args own = *(const instance_norm_backward_args *)job;
    for (int64_t row = first, end = own.layout.inner; row < last; row++) {
        const Layout layout = {1, 1, end};
        const float *gradient = own.gradient + row * end, *data = own.data + row * end;
        const float mean = own.means[row], inverse = own.inverses[row];
        const double of_beta = channel_sum(layout, 0, gradient, 0, NULL, 0);
        const double of_gamma = channel_sum(layout, 0, gradient, 0, data, mean) * inverse;
        own.of_gammas[row] = (float)of_gamma, own.of_betas[row] = (float)of_beta;
        const float level = (float)(of_beta / (double)end), tilt = (float)(of_gamma / (double)end) * inverse;
        const float scale = own.gamma[row % own.layout.channels] * inverse;
        for (int64_t at = 0; own.of_data && at < end; at += LANES)
            WRITE(own.of_data + row * end, (READ(gradient) - level - (READ(data) - mean) * tilt) * scale);
    }
}

KERNEL(instance_norm_backward)
{
    run_ranges(args, differentiate_instances, args->layout.outer * args->layout.channels, args->layout.inner);
}

#endif
