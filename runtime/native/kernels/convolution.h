/* Chooses the method of a 2-D convolution and of its gradients, by the kind of layer. */
#ifndef CONVOLUTION_H
#define CONVOLUTION_H

#include "convolution_banded.h"
#include "convolution_depthwise.h"
#include "convolution_unfolded.h"
#include "convolution_winograd.h"

/* Over more positions than this, a weight's gradient is summed by the method that keeps doubles. */
enum { MOST_FLOAT_POSITIONS = 1 << 19, FEW_POSITIONS = 6 * PANEL_WIDTH };

INLINE int64_t positions_of(ConvolutionSizes s) { return s.window.y.steps * s.window.x.steps; }
INLINE bool is_identity(Axis a) { return a.kernel == 1 && a.stride == 1 && !a.pad; }

static bool is_depthwise(ConvolutionSizes s)
{
    const Axis y = s.window.y, x = s.window.x;
    return s.channels == 1 && s.filters == 1 && y.kernel * x.kernel <= MOST_DEPTHWISE_TAPS &&
           most(y.stride, x.stride) <= 2 && y.dilate <= y.size && x.dilate <= x.size &&
           reversed_axis(y).pad >= 0 && reversed_axis(x).pad >= 0;
}

/* With few channels or filters, the transforms would cost more than they save. */
static bool suits_winograd(ConvolutionSizes s)
{
    const Axis y = s.window.y, x = s.window.x;
    if (least(s.channels, s.filters) < 16 || y.kernel != 3 || x.kernel != 3 ||
        most(y.stride, x.stride) > 1 || y.dilate != x.dilate || y.dilate > WIDEST_WINOGRAD_GAP ||
        most(y.pad, x.pad) > 2 * y.dilate)
        return false;
    const int64_t cost = least(winograd_cost(y, x, s.samples, 2), winograd_cost(y, x, s.samples, 4));
    return 5 * cost < 4 * 9 * s.samples * positions_of(s);
}

/* The copies cost little beside the work of many filters. */
static bool suits_unfolding(ConvolutionSizes s)
{
    const Axis y = s.window.y, x = s.window.x;
    const bool is_small = s.samples > 1 && positions_of(s) < FEW_POSITIONS && s.filters >= 64;
    const bool is_strided = most(y.stride, x.stride) > 1 && s.filters >= 128 &&
                            s.channels * y.kernel * x.kernel <= 2 * UNFOLDED_FLOATS / positions_of(s);
    return (is_small || is_strided) && y.size * x.size <= INT32_MAX;
}

static bool is_pointwise(ConvolutionSizes s)
{
    return is_identity(s.window.y) && is_identity(s.window.x) && !suits_unfolding(s);
}

/* A 1 x 1 convolution is a product for each sample and group. */
static Product pointwise(ConvolutionSizes s, float *c, const float *a, const float *b, int64_t rows, int64_t depth)
{
    const int64_t positions = positions_of(s);
    return (Product){.c = c, .a = a, .b = b, .rows = rows, .columns = positions, .depth = depth,
                     .a_row_step = depth, .a_step = 1, .b_step = positions, .b_column_step = 1, .c_step = positions,
                     .batch = s.samples * s.groups, .groups = s.groups, .a_batch_step = rows * depth,
                     .b_batch_step = depth * positions, .c_batch_step = rows * positions};
}

KERNEL(convolve)
{
    const ConvolutionSizes s = args->sizes;
    if (suits_winograd(s) && convolve_winograd(args))
        return;
    if (is_depthwise(s)) {
        convolve_depthwise(args);
    } else if (is_pointwise(s)) {
        Product p = pointwise(s, args->output, args->weight, args->data, s.filters, s.channels);
        p.epilogue = epilogue_of(args);
        multiply(p);
    } else {
        suits_unfolding(s) ? convolve_unfolded(args) : convolve_banded(args);
    }
}

KERNEL(convolve_backward_data)
{
    const ConvolutionSizes s = args->sizes;
    if (suits_winograd(s) && winograd_data_gradient(args))
        return;
    if (is_depthwise(s)) {
        depthwise_data_gradient(args);
    } else if (is_pointwise(s)) {
        Product p = pointwise(s, args->result, args->weight, args->gradient, s.channels, s.filters);
        p.a_row_step = 1, p.a_step = s.channels;
        multiply(p);
    } else {
        suits_unfolding(s) ? unfolded_data_gradient(args) : banded_data_gradient(args);
    }
}

KERNEL(convolve_backward_weight)
{
    const ConvolutionSizes s = args->sizes;
    const bool is_short = s.samples * positions_of(s) <= MOST_FLOAT_POSITIONS;
    if (is_short && suits_winograd(s) && winograd_weight_gradient(args))
        return;
    if (is_depthwise(s))
        depthwise_weight_gradient(args);
    else
        is_short && suits_unfolding(s) ? unfolded_weight_gradient(args) : banded_weight_gradient(args);
}

#endif
