/* Each kind of type goes in and comes out, and frames give back what they hold. */
#include "check.h"

static void arrays_round_trip(mxl_frame *f)
{
    const int64_t numbers[] = {INT64_MIN, -1, 0, 1, 2, INT64_MAX};
    mxl_array source = {MXL_ELEMENT_INT64, MXL_LIST_OF(int, 2, 3), numbers};
    mxl_NDArray array = mxl_nd_array(mxl_array_value(source, f),
                                     &(mxl_nd_array_options){.dtype = MXL_DTYPE_INT64}, f);
    mxl_array back = mxl_NDArray_to_array(array, f);
    CHECK(mxl_NDArray_dtype(array, f) == MXL_DTYPE_INT64);
    CHECK_OK(f);
    CHECK(back.type == MXL_ELEMENT_INT64 && back.shape.count == 2 && back.shape.items[1] == 3);
    CHECK(memcmp(back.data, numbers, sizeof numbers) == 0);
}

static void zeroed_options_are_the_defaults(mxl_frame *f)
{
    mxl_nd_arange_options range = {.start = MXL_SOME(3)};
    CHECK(mxl_NDArray_size(mxl_nd_arange(&range, f), f) == 3);
    range = (mxl_nd_arange_options){.start = {.value = -2}, .stop = MXL_SOME(0)};
    CHECK(mxl_NDArray_size(mxl_nd_arange(&range, f), f) == 2);
    const char *type = mxl_KVStore_type(mxl_kvstore_create(NULL, f), f);
    CHECK_OK(f);
    CHECK(strcmp(type, "local") == 0);
}

static void none_is_zero(mxl_frame *f)
{
    mxl_NDArray array = scalar(1, f);
    CHECK(mxl_NDArray_grad(array, f).handle == 0);
    mxl_DataBatch batch = mxl_DataBatch_new(MXL_LIST_OF(NDArray, array), NULL, f);
    CHECK(mxl_DataBatch_label(batch, f).items == NULL);
    mxl_DataBatch_pad_set(batch, (mxl_optional_int){0}, f);
    CHECK(!mxl_DataBatch_pad(batch, f).present);
    mxl_DataBatch_pad_set(batch, (mxl_optional_int)MXL_SOME(0), f);
    CHECK(mxl_DataBatch_pad(batch, f).present);
    mxl_list_of_NDArray data = mxl_DataBatch_data(batch, f);
    CHECK(data.count == 1 && data.items[0].handle == array.handle);
}

static void strings_maps_and_records(mxl_frame *f)
{
    mxl_sym_FullyConnected_options layer = {
        .data = mxl_sym_var("données", NULL, f),
        .name = "fc",
        .no_bias = MXL_SOME(true),
        .attr = MXL_MAP_OF(string, string, {"__mood__", "calm"}),
    };
    mxl_Symbol net = mxl_sym_FullyConnected(4, &layer, f);
    mxl_list_of_string names = mxl_Symbol_list_arguments(net, f);
    mxl_InferredShapes shapes =
        mxl_Symbol_infer_shape(net, MXL_LIST_OF(optional_list_of_int, MXL_LIST_OF(int, 5, 3), {0}),
                               NULL, f);
    mxl_map_of_string_to_map_of_string_to_string nodes = mxl_Symbol_attr_dict(net, f);
    CHECK_OK(f);
    CHECK(names.count == 2 && strcmp(names.items[0], "données") == 0);
    CHECK(shapes.arguments.items[1].items[0] == 4 && shapes.arguments.items[1].items[1] == 3);

    int calm = 0;
    for (int64_t i = 0; i < nodes.count; i++)
        for (int64_t j = 0; j < nodes.items[i].value.count; j++)
            calm += strcmp(nodes.items[i].key, "fc") == 0 &&
                    strcmp(nodes.items[i].value.items[j].value, "calm") == 0;
    CHECK(calm == 1);
}

static void a_scope_belongs_to_its_frame(mxl_frame *f)
{
    mxl_NDArray x = scalar(3, f);
    mxl_NDArray_attach_grad(x, NULL, f);
    mxl_frame recording = {.scope = mxl_autograd_record(NULL, f)};
    mxl_NDArray y = mxl_nd_square(x, NULL, &recording);
    CHECK(mxl_autograd_is_recording(&recording) && !mxl_autograd_is_recording(f));
    mxl_NDArray_backward(y, NULL, f);
    CHECK(mxl_NDArray_to_scalar(mxl_NDArray_grad(x, f), f) == 6);
    mxl_clear(&recording);
}

static void kept_objects_outlive_their_frame(mxl_frame *f)
{
    mxl_frame inner = {0};
    mxl_NDArray moved = scalar(1, &inner), own = scalar(2, &inner);
    mxl_keep(moved.handle, f, &inner);
    mxl_keep(own.handle, NULL, &inner);
    mxl_keep(own.handle, NULL, &inner);
    CHECK_ERROR(&inner, MXL_KIND_VALUE, "does not hold");
    CHECK(mxl_NDArray_to_scalar(moved, f) == 1 && mxl_NDArray_to_scalar(own, f) == 2);
    mxl_release(own.handle);
}

int main(void)
{
    void (*const cases[])(mxl_frame *) = {
        arrays_round_trip,        zeroed_options_are_the_defaults, none_is_zero,
        strings_maps_and_records, a_scope_belongs_to_its_frame,    kept_objects_outlive_their_frame,
    };
    mxl_frame frame = {0};
    int64_t before = mxl_base_live_handles(&frame);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cases[i](&frame);
        CHECK_OK(&frame);
        mxl_clear(&frame);
        CHECK(mxl_base_live_handles(&frame) == before);
    }
    mxl_clear(&frame);
}
