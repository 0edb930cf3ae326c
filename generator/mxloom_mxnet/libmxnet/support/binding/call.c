/* Arguments, the call into the runtime, and each thread's last error. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "call.h"

struct mx_list {
    struct mx_list *next;
    mxl_value items[];
};

static const mxl_value none = {.tag = MXL_NONE};
static pthread_key_t last_error;

__attribute__((constructor)) static void prepare_errors(void)
{
    pthread_key_create(&last_error, free);
}

static void replace_last_error(char *message)
{
    free(pthread_getspecific(last_error));
    pthread_setspecific(last_error, message);
}

EXPORTED const char *MXGetLastError(void)
{
    const char *message = pthread_getspecific(last_error);
    return message ? message : "";
}

EXPORTED const char *NNGetLastError(void)
{
    const char *message = pthread_getspecific(last_error);
    return message ? message : "";
}

EXPORTED void NNAPISetLastError(const char *message)
{
    replace_last_error(message ? strdup(message) : NULL);
}

/* MXNet's front ends choose the class of their exception by the word before the first colon. */
int mx_fail(const char *function, const char *cause)
{
    char *message;
    if (asprintf(&message, "MXNetError: %s: %s", function, cause) < 0)
        message = NULL;
    replace_last_error(message);
    return -1;
}

mxl_value mx_bool(bool flag)
{
    return (mxl_value){.tag = MXL_BOOL, .as.integer = flag};
}

mxl_value mx_integer(int64_t number)
{
    return (mxl_value){.tag = MXL_INT, .as.integer = number};
}

mxl_value mx_string(const char *text)
{
    return text ? (mxl_value){.tag = MXL_STRING, .size = (int64_t)strlen(text), .as.text = text} : none;
}

mxl_value mx_bytes(const void *data, int64_t size)
{
    if (size < 0 || (size && !data))
        return none;
    return (mxl_value){.tag = MXL_BYTES, .size = size, .as.bytes = data ? data : ""};
}

mxl_value mx_handle(const void *handle)
{
    return handle ? (mxl_value){.tag = MXL_OBJECT, .as.handle = (uintptr_t)handle} : none;
}

static mxl_value *allocate_items(mx_call *call, int64_t count)
{
    bool is_possible = (uint64_t)count < PTRDIFF_MAX / sizeof(mxl_value) - 1;
    struct mx_list *list = is_possible ? malloc(sizeof *list + (size_t)count * sizeof(mxl_value)) : NULL;
    if (!list) {
        call->is_out_of_memory = true;
        return NULL;
    }
    list->next = call->lists;
    call->lists = list;
    return list->items;
}

#define DEFINE_LIST(name, type, convert) \
    mxl_value name(mx_call *call, type *items, int64_t count) \
    { \
        mxl_value *values = count < 0 || (count && !items) ? NULL : allocate_items(call, count); \
        if (!values) \
            return none; \
        for (int64_t at = 0; at < count; at++) \
            values[at] = convert(items[at]); \
        return (mxl_value){.tag = MXL_LIST, .size = count, .as.items = values}; \
    }

DEFINE_LIST(mx_int_list, const int, mx_integer)
DEFINE_LIST(mx_u32_list, const uint32_t, mx_integer)
DEFINE_LIST(mx_i64_list, const int64_t, mx_integer)
DEFINE_LIST(mx_handle_list, void *, mx_handle)
static DEFINE_LIST(strings, const char *, mx_string)

/* For "no names", MXNet's Python passes an empty array, of which only the first word is readable. */
mxl_value mx_string_list(mx_call *call, const char **items, int64_t count)
{
    return strings(call, items && count > 0 && items[0] ? items : NULL, count);
}

static int report(const mx_call *call, const char *cause)
{
    size_t length = strlen(call->key);
    if (strncmp(cause, call->key, length) == 0 && strncmp(cause + length, ": ", 2) == 0)
        cause += length + 2;
    return mx_fail(call->key + strlen(KEY("")), cause);
}

static int run(const mx_call *call, const mxl_value *args, int64_t count)
{
    const char *reason = "there is no memory for the arguments";
    const mx_runtime *runtime = call->is_out_of_memory ? NULL : mx_start_runtime(&reason);
    if (!runtime)
        return report(call, reason);
    mxl_result result;
    if (runtime->call(NULL, call->key, args, count, &result) == MXL_OK)
        return 0;
    const mxl_value *error = result.value.as.items;
    bool was_interrupted = strcmp(error[0].as.text, "interrupt") == 0;
    report(call, error[1].as.text);
    runtime->release(result.storage);
    /* A Python host's Ctrl-C was raised inside the runtime, and is still due in the host. */
    if (was_interrupted)
        raise(SIGINT);
    return -1;
}

int mx_run(mx_call *call, const mxl_value *args, int64_t count)
{
    int status = run(call, args, count);
    for (struct mx_list *list = call->lists, *next; list; list = next) {
        next = list->next;
        free(list);
    }
    return status;
}

int mx_free(void *handle)
{
    const mx_runtime *runtime = mx_running_runtime();
    if (runtime)
        runtime->release((uintptr_t)handle);
    return 0;
}

/* Any call drains the queue of released handles. It fails only if Python has shut down. */
int mx_free_at_once(void *handle)
{
    const mx_runtime *runtime = mx_running_runtime();
    mxl_result result;
    if (runtime) {
        runtime->release((uintptr_t)handle);
        runtime->call(NULL, KEY("MXNDArrayWaitAll"), NULL, 0, &result);
        runtime->release(result.storage);
    }
    return 0;
}
