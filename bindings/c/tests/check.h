/* Assertions for the test programs. The first that fails ends the program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mxloom.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define CHECK_OK(frame) check(!mxl_failed(frame), (frame)->error.message, __FILE__, __LINE__)

/* The frame has an error of this kind that mentions `words`. It is cleared afterwards. */
#define CHECK_ERROR(frame, kind, words) check_error(frame, kind, words, __FILE__, __LINE__)

static inline void check(bool holds, const char *what, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\n", file, line, what ? what : "no error");
        exit(1);
    }
}

static inline void check_error(mxl_frame *frame, mxl_error_kind kind, const char *words,
                               const char *file, int line)
{
    check(mxl_error_is(frame, kind) && strstr(frame->error.message, words), frame->error.message,
          file, line);
    mxl_clear(frame);
}

static inline mxl_value as_value(mxl_NDArray array)
{
    return mxl_object_value(array.handle);
}

static inline mxl_NDArray scalar(double value, mxl_frame *frame)
{
    return mxl_nd_full(MXL_LIST_OF(int, 1), mxl_float_value(value), NULL, frame);
}
