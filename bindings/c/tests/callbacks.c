/* A kvstore updater in C: it re-enters the library, fails, and is destroyed exactly once. */
#include "check.h"

typedef struct {
    int calls, destroyed;
    mxl_NDArray kept;
} record;

static void add_twice(mxl_value key, mxl_NDArray pushed, mxl_NDArray stored, void *user_data,
                      mxl_frame *frame)
{
    record *seen = user_data;
    if (key.as.integer == 13) {
        mxl_fail(frame, MXL_KIND_INDEX, "key %d is unlucky", (int)key.as.integer);
        return;
    }
    for (int i = 0; i < 2; i++)
        mxl_NDArray_combine_in_place(stored, MXL_ARITHMETIC_ADD, as_value(pushed), frame);
    if (!seen->calls++) {
        mxl_keep(pushed.handle, NULL, frame);
        seen->kept = pushed;
    }
}

static void note_destroyed(void *user_data)
{
    ((record *)user_data)->destroyed++;
}

static mxl_KVStore store_with_updater(int64_t key, record *seen, mxl_frame *f)
{
    mxl_KVStore store = mxl_kvstore_create(NULL, f);
    mxl_KVStore_init(store, mxl_int_value(key), as_value(scalar(1, f)), f);
    mxl_KVStore_set_updater(store, (mxl_UpdateFunction){add_twice, seen, note_destroyed}, f);
    return store;
}

static void the_updater_runs(mxl_frame *f)
{
    record seen = {0};
    mxl_KVStore store = store_with_updater(3, &seen, f);
    mxl_NDArray out = scalar(0, f);
    mxl_KVStore_push(store, mxl_int_value(3),
                     MXL_VALUES(as_value(scalar(2, f)), as_value(scalar(5, f))), NULL, f);
    mxl_KVStore_pull(store, mxl_int_value(3), as_value(out), NULL, f);
    CHECK_OK(f);
    CHECK(mxl_NDArray_to_scalar(out, f) == 15 && seen.calls == 1 && seen.destroyed == 0);
    mxl_clear(f);
    CHECK(mxl_NDArray_to_scalar(seen.kept, f) == 7);
    CHECK(seen.destroyed == 1);
    mxl_release(seen.kept.handle);
}

static void its_error_reaches_the_outer_call(mxl_frame *f)
{
    record seen = {0};
    mxl_KVStore store = store_with_updater(13, &seen, f);
    mxl_KVStore_push(store, mxl_int_value(13), as_value(scalar(2, f)), NULL, f);
    CHECK_ERROR(f, MXL_KIND_INDEX, "key 13 is unlucky");
    mxl_base_live_handles(f);
    CHECK(seen.destroyed == 1);
}

static void a_failed_call_destroys_it_too(mxl_frame *f)
{
    record seen = {0};
    mxl_UpdateFunction updater = {add_twice, &seen, note_destroyed};
    mxl_KVStore_set_updater((mxl_KVStore){scalar(1, f).handle}, updater, f);
    mxl_KVStore_set_updater((mxl_KVStore){0}, updater, f);
    CHECK_ERROR(f, MXL_KIND_TYPE, "KVStore");
    mxl_base_live_handles(f);
    CHECK(seen.destroyed == 2);
}

int main(void)
{
    mxl_frame frame = {0};
    int64_t before = mxl_base_live_handles(&frame);
    the_updater_runs(&frame);
    its_error_reaches_the_outer_call(&frame);
    a_failed_call_destroys_it_too(&frame);
    CHECK(mxl_base_live_handles(&frame) == before);
    mxl_clear(&frame);
}
