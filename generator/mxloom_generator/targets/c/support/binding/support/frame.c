/* What a frame holds until it is cleared: objects, closures and memory. */
#include <stdlib.h>

#include "support.h"

typedef struct {
    void (*let_go)(uint64_t thing);
    uint64_t thing;
} holding;

struct mxl_holdings {
    size_t count, capacity;
    holding items[];
};

void mxl_out_of_memory(mxl_frame *frame)
{
    if (!mxl_failed(frame))
        frame->error = (mxl_error){MXL_KIND_MEMORY, "out of memory"};
}

static bool make_room(mxl_frame *frame)
{
    struct mxl_holdings *held = frame->holdings;
    size_t count = held ? held->count : 0;
    if (held && count < held->capacity)
        return true;
    size_t capacity = count ? 2 * count : 8;
    held = realloc(held, sizeof *held + capacity * sizeof(holding));
    if (!held)
        return false;
    held->count = count;
    held->capacity = capacity;
    frame->holdings = held;
    return true;
}

bool mxl_hold(void (*let_go)(uint64_t thing), uint64_t thing, mxl_frame *frame)
{
    if (!make_room(frame)) {
        let_go(thing);
        mxl_out_of_memory(frame);
        return false;
    }
    frame->holdings->items[frame->holdings->count++] = (holding){let_go, thing};
    return true;
}

static void hold_delivered(const mxl_value *value, void *frame)
{
    if (value->tag == MXL_OBJECT)
        mxl_hold(mxl_release, value->as.handle, frame);
    else
        mxl_hold_closure(value, frame);
}

void mxl_hold_contents(const mxl_value *values, int64_t count, mxl_frame *frame)
{
    mxl_walk(values, count, hold_delivered, frame);
}

static void free_memory(uint64_t address)
{
    free((void *)(uintptr_t)address);
}

void *mxl_allocate(size_t count, size_t size, mxl_frame *frame)
{
    if (!frame)
        return NULL;
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        mxl_out_of_memory(frame);
    return memory && mxl_hold(free_memory, (uintptr_t)memory, frame) ? memory : NULL;
}

void mxl_keep(mxl_handle object, mxl_frame *keeper, mxl_frame *frame)
{
    if (!object || !frame)
        return;
    struct mxl_holdings *held = frame->holdings;
    for (size_t i = held ? held->count : 0; i--;) {
        if (held->items[i].let_go == mxl_release && held->items[i].thing == object) {
            held->items[i] = held->items[--held->count];
            if (keeper)
                mxl_hold(mxl_release, object, keeper);
            return;
        }
    }
    mxl_fail(frame, MXL_KIND_VALUE, "mxl_keep: the frame does not hold this object");
}

void mxl_clear(mxl_frame *frame)
{
    if (!frame)
        return;
    /* A callback's destructor may use the frame again. */
    struct mxl_holdings *held = frame->holdings;
    *frame = (mxl_frame){0};
    for (size_t i = held ? held->count : 0; i--;)
        held->items[i].let_go(held->items[i].thing);
    free(held);
}
