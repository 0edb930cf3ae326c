/* One call of a typed function, from its C arguments to its C result. */
#include <stdatomic.h>
#include <stdio.h>

#include "mxloom.h"
#include "support.h"

/* A library that was compiled before the spec changed must not call the newer runtime. */
static void check_runtime(mxl_frame *frame)
{
    static atomic_bool checked;
    if (checked)
        return;
    mxl_result result;
    if (mxl_open(MXL_CHECKSUM, &result) == MXL_OK)
        checked = true;
    else
        mxl_fail_with(&result.value, frame);
    mxl_release(result.storage);
}

static bool points_to_memory(const mxl_value *value)
{
    return value->tag > MXL_FLOAT && value->tag != MXL_OBJECT;
}

static void call(const char *function, const mxl_value *args, int64_t count, const mxl_type *returns,
                 void *place, mxl_frame *frame)
{
    const mxl_caller caller = {.scope = frame->scope.handle};
    mxl_result result;
    mxl_count_sent_closures(args, count);
    if (mxl_call(&caller, function, args, count, &result) != MXL_OK) {
        mxl_fail_with(&result.value, frame);
        mxl_release(result.storage);
        return;
    }
    mxl_hold_contents(&result.value, 1, frame);
    if (returns)
        mxl_decode(returns, &result.value, place, frame);
    if (points_to_memory(&result.value))
        mxl_hold(mxl_release, result.storage, frame);
    else
        mxl_release(result.storage);
}

void mxl_typed_call(const char *function, const mxl_slot *slots, const mxl_type *returns,
                    void *result, mxl_frame *frame)
{
    int count = 0;
    while (slots[count].type)
        count++;
    mxl_frame scratch = {0};
    mxl_value args[count + 1];
    for (int i = 0; i < count; i++)
        args[i] = mxl_encode(function, &slots[i], &scratch);

    if (!frame)
        fprintf(stderr, "mxloom: %s was not called, because its frame is null\n", function);
    if (mxl_failed(&scratch))
        mxl_fail(frame, scratch.error.kind, "%s", scratch.error.message);
    if (!mxl_failed(frame))
        check_runtime(frame);
    if (!mxl_failed(frame))
        call(function, args, count, returns, result, frame);
    if (returns && mxl_failed(frame))
        memset(result, 0, returns->size);
    mxl_clear(&scratch);
}
