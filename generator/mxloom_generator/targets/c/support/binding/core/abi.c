/* The ABI's calls into the runtime, and the errors that arise before they get there. */
#include <pthread.h>
#include <string.h>

#include "core.h"

#define TEXT(literal) {.tag = MXL_STRING, .size = sizeof literal - 1, .as.text = literal}

/* The four items of an error, and then the one part of its message. */
#define ERROR_ITEMS(self, message) \
    {TEXT("library"), TEXT(message), {.tag = MXL_LIST, .size = 1, .as.items = &self[4]}, \
     {.tag = MXL_NONE}, TEXT(message)}
#define DEFINE_ERROR(name, message) static mxl_value name[5] = ERROR_ITEMS(name, message)

DEFINE_ERROR(null_checksum, "mxl_open: the checksum is a null pointer");
DEFINE_ERROR(null_function, "mxl_call: the function's name is a null pointer");
DEFINE_ERROR(null_arguments, "mxl_call: the arguments are a null pointer, but their count is not 0");
DEFINE_ERROR(negative_count, "mxl_call: the count of arguments is negative");
DEFINE_ERROR(no_answer, "the runtime gave no answer: it failed inside, or Python has shut down");
DEFINE_ERROR(not_started, "");

static int32_t fail(mxl_result *result, const mxl_value *items)
{
    if (result)
        *result = (mxl_result){.value = {.tag = MXL_LIST, .size = 4, .as.items = items}};
    return MXL_ERROR;
}

static void describe_failed_start(void)
{
    const char *reason;
    mxl_start_engine(&reason);
    not_started[1].size = not_started[4].size = (int64_t)strlen(reason);
    not_started[1].as.text = not_started[4].as.text = reason;
}

/* The engine, or null with the reason in `not_started`. */
static const mxl_engine *started_engine(void)
{
    static pthread_once_t described = PTHREAD_ONCE_INIT;
    const char *reason;
    const mxl_engine *engine = mxl_start_engine(&reason);
    if (!engine)
        pthread_once(&described, describe_failed_start);
    return engine;
}

/* cffi returns 0 when an exception escapes. */
static int32_t checked(int32_t status, mxl_result *result)
{
    return status == MXL_OK || status == MXL_ERROR ? status : fail(result, no_answer);
}

int32_t mxl_open(const char *checksum, mxl_result *result)
{
    if (!result)
        return MXL_ERROR;
    if (!checksum)
        return fail(result, null_checksum);
    const mxl_engine *engine = started_engine();
    if (!engine)
        return fail(result, not_started);
    memset(result, 0, sizeof *result);
    return checked(engine->open(checksum, result), result);
}

int32_t mxl_call(const mxl_caller *caller, const char *function, const mxl_value *args,
                 int64_t count, mxl_result *result)
{
    if (count < 0)
        return fail(result, negative_count);
    if (count && !args)
        return fail(result, null_arguments);
    const mxl_engine *engine = function && result ? started_engine() : NULL;
    if (!engine) {
        mxl_forget_host_values(args, count);
        return fail(result, function ? not_started : null_function);
    }
    memset(result, 0, sizeof *result);
    return checked(engine->call(caller, function, args, count, result, mxl_releases_pending()),
                   result);
}

void mxl_reply(uint64_t ticket, int32_t status, const mxl_value *value)
{
    static const mxl_value none = {.tag = MXL_NONE};
    const mxl_engine *engine = mxl_running_engine();
    if (engine)
        engine->reply(ticket, status, value ? value : &none);
}
