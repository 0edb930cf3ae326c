/* The layers in oneDNN 3, with the weights packed once, in the layouts that it prefers. With CONVERTS,
   each run also converts the image from MXNet's layout, and the output back. */
#include <oneapi/dnnl/dnnl.h>

#include "convolutions.h"

#define TRY(call) REQUIRE((call) == dnnl_success)

typedef struct {
    dnnl_primitive_t primitive;
    int count;
    dnnl_exec_arg_t arguments[3];
} Step;

static dnnl_engine_t engine;
static dnnl_stream_t stream;
static Step steps[2 * MOST_LAYERS + 1], to_result;
static int step_count;
static float *result;

static void execute(const Step *step)
{
    TRY(dnnl_primitive_execute(step->primitive, stream, step->count, step->arguments));
}

static dnnl_memory_desc_t layout(int rank, const dnnl_dims_t lengths, dnnl_format_tag_t tag)
{
    dnnl_memory_desc_t made;
    TRY(dnnl_memory_desc_create_with_tag(&made, rank, lengths, dnnl_f32, tag));
    return made;
}

static dnnl_memory_t memory(const_dnnl_memory_desc_t layout, const void *values)
{
    dnnl_memory_t made;
    TRY(dnnl_memory_create(&made, layout, engine, (void *)values));
    return made;
}

static const_dnnl_memory_desc_t layout_of(dnnl_memory_t memory)
{
    const_dnnl_memory_desc_t found;
    TRY(dnnl_memory_get_memory_desc(memory, &found));
    return found;
}

static Step reorder(dnnl_memory_t from, dnnl_memory_t to)
{
    dnnl_primitive_desc_t description;
    Step step = {.count = 2, .arguments = {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}};
    TRY(dnnl_reorder_primitive_desc_create(&description, layout_of(from), engine, layout_of(to), engine, NULL));
    TRY(dnnl_primitive_create(&step.primitive, description));
    return step;
}

static dnnl_memory_t converted(dnnl_memory_t from, const_dnnl_memory_desc_t wanted, int in_each_run)
{
    if (dnnl_memory_desc_equal(layout_of(from), wanted))
        return from;
    dnnl_memory_t to = memory(wanted, DNNL_MEMORY_ALLOCATE);
    const Step step = reorder(from, to);
    execute(&step);
    if (in_each_run)
        steps[step_count++] = step;
    return to;
}

/* Its threads are OpenMP's, which the environment sets. */
static void prepare(const Layer *layers, int count, const float *image, int threads __attribute__((unused)))
{
    TRY(dnnl_engine_create(&engine, dnnl_cpu, 0));
    TRY(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
    const Layer *l = layers;
    dnnl_memory_t value = memory(layout(4, (dnnl_dims_t){1, l->channels, l->side, l->side}, dnnl_nchw), image);
    for (; l < layers + count; l++) {
        const int plain = l->groups == 1;
        const dnnl_dims_t weight = {l->groups, l->filters / l->groups, l->channels / l->groups, l->kernel, l->kernel};
        const dnnl_dims_t ungrouped = {l->filters, l->channels, l->kernel, l->kernel};
        const dnnl_dims_t pad = {l->kernel / 2, l->kernel / 2};
        dnnl_primitive_desc_t description;
        TRY(dnnl_convolution_forward_primitive_desc_create(
            &description, engine, dnnl_forward_inference, dnnl_convolution_auto,
            layout(4, (dnnl_dims_t){1, l->channels, l->side, l->side}, dnnl_format_tag_any),
            layout(5 - plain, plain ? ungrouped : weight, dnnl_format_tag_any), NULL,
            layout(4, (dnnl_dims_t){1, l->filters, l->steps, l->steps}, dnnl_format_tag_any),
            (dnnl_dims_t){l->stride, l->stride}, NULL, pad, pad, NULL));
#define WANTED(what) dnnl_primitive_desc_query_md(description, dnnl_query_##what##_md, 0)
        dnnl_memory_t given = memory(plain ? layout(4, ungrouped, dnnl_oihw) : layout(5, weight, dnnl_goihw), l->weight);
        Step step = {.count = 3,
                     .arguments = {{DNNL_ARG_SRC, converted(value, WANTED(src), CONVERTS || l > layers)},
                                   {DNNL_ARG_WEIGHTS, converted(given, WANTED(weights), 0)},
                                   {DNNL_ARG_DST, memory(WANTED(dst), DNNL_MEMORY_ALLOCATE)}}};
        TRY(dnnl_primitive_create(&step.primitive, description));
        steps[step_count++] = step, value = step.arguments[2].memory;
    }
    l--, result = floats(l->filters * l->steps * l->steps);
    to_result = reorder(value, memory(layout(4, (dnnl_dims_t){1, l->filters, l->steps, l->steps}, dnnl_nchw), result));
    if (CONVERTS)
        steps[step_count++] = to_result;
}

static void run(void)
{
    for (int at = 0; at < step_count; at++)
        execute(&steps[at]);
    TRY(dnnl_stream_wait(stream));
}

static float result_at(const Layer *last __attribute__((unused)), long position)
{
    if (!position)
        execute(&to_result);
    return result[position];
}
