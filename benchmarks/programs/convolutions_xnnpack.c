/* The layers in XNNPACK, as Debian 12 has it, with the weights packed once and the channels last. */
#include <math.h>
#include <xnnpack.h>

#include "convolutions.h"

#define TRY(call) REQUIRE((call) == xnn_status_success)

static xnn_operator_t operators[MOST_LAYERS];
static int operator_count;
static pthreadpool_t pool;
static float *output;

static float *channels_last(const float *from, long outer, long channels, long inner)
{
    float *to = floats(outer * channels * inner);
    for (long at = 0; at < outer * channels * inner; at++)
        to[(at / (channels * inner) * inner + at % inner) * channels + at / inner % channels] = from[at];
    return to;
}

static void prepare(const Layer *layers, int count, const float *image, int threads)
{
    TRY(xnn_initialize(NULL));
    REQUIRE(pool = pthreadpool_create((size_t)threads));
    output = channels_last(image, 1, layers->channels, layers->side * layers->side);
    for (const Layer *l = layers; l < layers + count; l++) {
        const long pad = l->kernel / 2, channels = l->channels / l->groups;
        const float *input = output, *weight = channels_last(l->weight, l->filters, channels, l->kernel * l->kernel);
        xnn_operator_t *made = &operators[operator_count++];
        output = floats(l->filters * l->steps * l->steps);
        TRY(xnn_create_convolution2d_nhwc_f32(pad, pad, pad, pad, l->kernel, l->kernel, l->stride, l->stride, 1, 1,
                                              l->groups, channels, l->filters / l->groups, l->channels, l->filters,
                                              weight, NULL, -INFINITY, INFINITY, 0, made));
        TRY(xnn_setup_convolution2d_nhwc_f32(*made, 1, l->side, l->side, input, output, pool));
    }
}

static void run(void)
{
    for (int at = 0; at < operator_count; at++)
        TRY(xnn_run_operator(operators[at], pool));
}

static float result_at(const Layer *last, long position)
{
    const long area = last->steps * last->steps;
    return output[position % area * last->filters + position / area];
}
