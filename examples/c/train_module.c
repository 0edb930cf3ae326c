/*
 * Trains a small network to tell the inside of a circle from the outside.
 *
 *     mxloom run examples/c/train_module.c
 */
#include <stdio.h>

#include <mxloom.h>

enum { SIDE = 32, SAMPLES = SIDE * SIDE };

static mxl_Symbol network(mxl_frame *f)
{
    mxl_Symbol net = mxl_sym_var("data", NULL, f);
    net = mxl_sym_FullyConnected(32, &(mxl_sym_FullyConnected_options){.data = net}, f);
    net = mxl_sym_Activation(MXL_ACTIVATION_TYPE_RELU, &(mxl_sym_Activation_options){.data = net}, f);
    net = mxl_sym_FullyConnected(2, &(mxl_sym_FullyConnected_options){.data = net}, f);
    return mxl_sym_SoftmaxOutput(&(mxl_sym_SoftmaxOutput_options){.data = net, .name = "softmax"}, f);
}

static mxl_DataIter points_on_a_grid(mxl_frame *f)
{
    static float points[SAMPLES][2], inside[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        float x = points[i][0] = 2.0f * (i / SIDE) / (SIDE - 1) - 1;
        float y = points[i][1] = 2.0f * (i % SIDE) / (SIDE - 1) - 1;
        inside[i] = x * x + y * y < 0.6f;
    }
    mxl_array data = {MXL_ELEMENT_FLOAT32, MXL_LIST_OF(int, SAMPLES, 2), points};
    mxl_array label = {MXL_ELEMENT_FLOAT32, MXL_LIST_OF(int, SAMPLES), inside};
    mxl_NDArrayIter_new_options options = {
        .label = mxl_array_value(label, f),
        .batch_size = MXL_SOME(64),
        .shuffle = MXL_SOME(true),
    };
    return mxl_NDArrayIter_new(mxl_array_value(data, f), &options, f).as_DataIter;
}

int main(void)
{
    mxl_frame frame = {0}, *f = &frame;
    mxl_random_seed(1, f);
    mxl_DataIter points = points_on_a_grid(f);
    mxl_BaseModule module = mxl_Module_new(network(f), NULL, f).as_BaseModule;

    mxl_BaseModule_fit_options training = {
        .optimizer = mxl_string_value("adam"),
        .optimizer_params = MXL_MAP_OF(string, value, {"learning_rate", mxl_float_value(0.02)}),
        .initializer = mxl_object_value(mxl_Xavier_new(NULL, f).handle),
        .num_epoch = MXL_SOME(15),
    };
    mxl_BaseModule_fit(module, points, &training, f);
    mxl_list_of_NamedValue scores =
        mxl_BaseModule_score(module, points, MXL_LIST_OF(value, mxl_string_value("acc")), NULL, f);

    /* After an error the later calls did nothing, so one check is enough. */
    bool failed = mxl_failed(f);
    if (failed)
        fprintf(stderr, "%s\n", frame.error.message);
    else
        printf("%s: %.3f\n", scores.items[0].name, scores.items[0].value);
    mxl_clear(f);
    return failed;
}
