/* C callbacks as host values. A closure counts the frames and the sent values that refer to it. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "support.h"

typedef struct {
    const mxl_type *type;
    mxl_any_callback callback;
    atomic_long references;
} closure;

static int32_t host;

static void unreference(uint64_t address)
{
    closure *self = (closure *)(uintptr_t)address;
    if (--self->references)
        return;
    if (self->callback.destroy)
        self->callback.destroy(self->callback.user_data);
    free(self);
}

static void forget(int64_t context)
{
    unreference((uint64_t)context);
}

static void invoke(int64_t context, const mxl_value *scope, const mxl_value *args, int64_t count,
                   uint64_t ticket)
{
    closure *self = (closure *)(uintptr_t)context;
    mxl_frame frame = {0};
    self->references++; /* The callback may be replaced while it runs. */
    mxl_hold_contents(scope, 1, &frame);
    mxl_hold_contents(args, count, &frame);
    if (scope && scope->tag == MXL_OBJECT)
        frame.scope.handle = scope->as.handle;

    mxl_value answer = self->type->invoke(&self->callback, args, count, &frame);
    if (mxl_failed(&frame)) {
        mxl_reply_error(ticket, &frame);
    } else {
        mxl_count_sent_closures(&answer, 1);
        mxl_reply(ticket, MXL_OK, &answer);
    }
    mxl_clear(&frame);
    forget(context);
}

static void register_host(void)
{
    host = mxl_register_host(invoke, forget);
}

static int32_t host_id(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_host);
    return host;
}

static closure *closure_in(const mxl_value *value)
{
    bool ours = value->tag == MXL_HOST_VALUE && value->detail == host_id();
    return ours ? (closure *)(uintptr_t)value->as.integer : NULL;
}

mxl_value mxl_new_closure(const mxl_type *type, mxl_any_callback callback, mxl_frame *frame)
{
    closure *made = malloc(sizeof *made);
    if (!made) {
        if (callback.destroy)
            callback.destroy(callback.user_data);
        mxl_out_of_memory(frame);
        return mxl_none();
    }
    *made = (closure){type, callback, 1};
    if (!mxl_hold(unreference, (uintptr_t)made, frame))
        return mxl_none();
    return (mxl_value){.tag = MXL_HOST_VALUE, .detail = host_id(), .as.integer = (intptr_t)made};
}

static void count_sent(const mxl_value *value, void *unused)
{
    (void)unused;
    closure *sent = closure_in(value);
    if (sent)
        sent->references++;
}

void mxl_count_sent_closures(const mxl_value *values, int64_t count)
{
    mxl_walk(values, count, count_sent, NULL);
}

void mxl_hold_closure(const mxl_value *value, mxl_frame *frame)
{
    closure *delivered = closure_in(value);
    if (delivered) {
        delivered->references++;
        mxl_hold(unreference, (uintptr_t)delivered, frame);
    }
}

/* Zero unless the value is a C callback of this type. The destructor stays with the closure. */
mxl_any_callback mxl_borrow_callback(const mxl_type *type, const mxl_value *value)
{
    closure *found = closure_in(value);
    if (!found || found->type != type)
        return (mxl_any_callback){0};
    return (mxl_any_callback){found->callback.call, found->callback.user_data, NULL};
}

mxl_value mxl_refuse_count(const mxl_type *type, int64_t count, mxl_frame *frame)
{
    mxl_fail(frame, MXL_KIND_VALUE, "a %s cannot be called with %lld arguments", type->name,
             (long long)count);
    return mxl_none();
}
