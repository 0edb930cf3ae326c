/* Turns the arguments of MXNet's C functions into values of mxloom's ABI. */
#ifndef LIBMXNET_CALL_H
#define LIBMXNET_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <mxloom/abi.h>

#define EXPORTED __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))
#define KEY(name) "libmxnet:" name

typedef void any_function(void);

typedef struct {
    const char *key;
    struct mx_list *lists; /* Allocated for the arguments, and freed by mx_run. */
    bool is_out_of_memory;
} mx_call;

/* A null pointer or a negative length becomes none, which the runtime refuses where it must. */
mxl_value mx_bool(bool flag);
mxl_value mx_integer(int64_t number);
mxl_value mx_string(const char *text);
mxl_value mx_bytes(const void *data, int64_t size);
mxl_value mx_handle(const void *handle);
mxl_value mx_int_list(mx_call *call, const int *items, int64_t count);
mxl_value mx_u32_list(mx_call *call, const uint32_t *items, int64_t count);
mxl_value mx_i64_list(mx_call *call, const int64_t *items, int64_t count);
mxl_value mx_string_list(mx_call *call, const char **items, int64_t count);
mxl_value mx_handle_list(mx_call *call, void **items, int64_t count);
#define mx_address(pointer) mx_integer((intptr_t)(pointer))

/* These return what MXNet's functions do: 0, or -1 with a message for MXGetLastError. */
int mx_run(mx_call *call, const mxl_value *args, int64_t count);
int mx_free(void *handle);
int mx_free_at_once(void *handle);
int mx_fail(const char *function, const char *cause);

/* startup.c */
typedef struct {
    __typeof__(mxl_call) *call;
    __typeof__(mxl_release) *release;
} mx_runtime;

/* Starts the runtime once. If that failed, returns null and the reason, every time. */
const mx_runtime *mx_start_runtime(const char **reason);
const mx_runtime *mx_running_runtime(void);

#endif
