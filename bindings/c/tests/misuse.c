/* Wrong calls give errors that name their cause. */
#include "check.h"

static void bad_handles(mxl_frame *f)
{
    mxl_NDArray stale = scalar(1, f);
    mxl_clear(f);
    CHECK(mxl_NDArray_size(stale, f) == 0);
    CHECK_ERROR(f, MXL_KIND_ERROR, "handle");

    mxl_release(stale.handle);
    mxl_NDArray_size((mxl_NDArray){UINT64_MAX}, f);
    CHECK_ERROR(f, MXL_KIND_ERROR, "handle");

    mxl_NDArray_size((mxl_NDArray){0}, f);
    CHECK_ERROR(f, MXL_KIND_VALUE, "NDArray.size: in 'self', a mxl_NDArray has a null handle");

    mxl_NDArray_size((mxl_NDArray){mxl_kvstore_create(NULL, f).handle}, f);
    CHECK_ERROR(f, MXL_KIND_TYPE, "KVStore");
}

static void bad_values(mxl_frame *f)
{
    mxl_NDArray_astype(scalar(1, f), (mxl_DType)99, NULL, f);
    CHECK_ERROR(f, MXL_KIND_VALUE, "in 'dtype', a mxl_DType is none of its constants");
    mxl_nd_zeros((mxl_list_of_int){NULL, 2}, NULL, f);
    CHECK_ERROR(f, MXL_KIND_VALUE, "null items");
    mxl_nd_zeros((mxl_list_of_int){(int64_t[]){1}, -1}, NULL, f);
    CHECK_ERROR(f, MXL_KIND_VALUE, "negative count");
    mxl_sym_var(NULL, NULL, f);
    CHECK_ERROR(f, MXL_KIND_VALUE, "in 'name'");
    mxl_sym_var("\xff", NULL, f);
    CHECK_ERROR(f, MXL_KIND_ERROR, "UTF-8");
    mxl_array_value((mxl_array){MXL_ELEMENT_FLOAT32, MXL_LIST_OF(int, 2), NULL}, f);
    CHECK_ERROR(f, MXL_KIND_VALUE, "null data");
    mxl_array_value((mxl_array){MXL_ELEMENT_FLOAT32, MXL_LIST_OF(int, INT64_MAX, 2), ""}, f);
    CHECK_ERROR(f, MXL_KIND_VALUE, "impossibly large");
    CHECK(mxl_cpu(NULL, NULL).handle == 0);
}

static void the_first_error_stays(mxl_frame *f)
{
    mxl_frame other = {0};
    mxl_NDArray array = scalar(1, &other);
    mxl_nd_load("no such file.params", f);
    mxl_NDArray_assign(array, mxl_float_value(5), f);
    CHECK(f->error.kind == MXL_KIND_IO && !mxl_error_is(f, MXL_KIND_VALUE));
    CHECK_ERROR(f, MXL_KIND_ERROR, "no such file.params");
    CHECK(mxl_NDArray_to_scalar(array, f) == 1);
    mxl_clear(&other);
}

static bool refused(int32_t status, mxl_result *result, const char *words)
{
    bool found = status == MXL_ERROR && result->value.size == 4 &&
                 strstr(result->value.as.items[1].as.text, words);
    mxl_release(result->storage);
    return found;
}

static int forgotten;

static void forget(int64_t context)
{
    forgotten += (int)context;
}

static void never_invoked(int64_t context, const mxl_value *scope, const mxl_value *args,
                          int64_t count, uint64_t ticket)
{
    (void)context, (void)scope, (void)args, (void)count, (void)ticket;
    abort();
}

static void bad_use_of_the_abi(void)
{
    mxl_result result;
    CHECK(refused(mxl_open("of another spec", &result), &result, "of another spec"));
    CHECK(refused(mxl_open(NULL, &result), &result, "checksum"));
    CHECK(refused(mxl_call(NULL, "no.such", NULL, 0, &result), &result, "no.such"));
    CHECK(refused(mxl_call(NULL, "cpu", NULL, 1, &result), &result, "null pointer"));
    CHECK(refused(mxl_call(NULL, "cpu", NULL, -1, &result), &result, "negative"));
    CHECK(mxl_call(NULL, "cpu", NULL, 0, NULL) == MXL_ERROR);
    CHECK(mxl_register_host(NULL, NULL) == 0);
    mxl_reply(12345, MXL_OK, NULL);

    mxl_value closure = {.tag = MXL_HOST_VALUE, .as.integer = 1};
    closure.detail = mxl_register_host(never_invoked, forget);
    mxl_value nested = MXL_VALUES(closure);
    CHECK(refused(mxl_call(NULL, NULL, &nested, 1, &result), &result, "name is a null"));
    CHECK(forgotten == 1);

    mxl_value endless[2] = {mxl_list_value(endless, 2), mxl_list_value(endless, 2)};
    mxl_frame frame = {0};
    mxl_nd_full(MXL_LIST_OF(int, 1), endless[0], NULL, &frame);
    CHECK_ERROR(&frame, MXL_KIND_VALUE, "nested too deeply");

    mxl_retire_host(closure.detail);
    mxl_KVStore store = mxl_kvstore_create(NULL, &frame);
    mxl_value arguments[] = {mxl_object_value(store.handle), closure};
    CHECK(mxl_call(NULL, "KVStore.set_updater", arguments, 2, &result) == MXL_OK);
    mxl_KVStore_init(store, mxl_int_value(0), as_value(scalar(1, &frame)), &frame);
    mxl_KVStore_push(store, mxl_int_value(0), as_value(scalar(1, &frame)), NULL, &frame);
    CHECK_ERROR(&frame, MXL_KIND_ERROR, "there is no host");
    CHECK(mxl_base_live_handles(&frame) == 0 && forgotten == 1);
}

int main(void)
{
    mxl_frame frame = {0};
    bad_handles(&frame);
    bad_values(&frame);
    the_first_error_stays(&frame);
    bad_use_of_the_abi();
    mxl_clear(&frame);
}
