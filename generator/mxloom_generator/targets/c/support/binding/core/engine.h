/* The interface between this library, which loads without Python, and the engine, which needs it. */
#ifndef MXL_ENGINE_H
#define MXL_ENGINE_H

#include <stddef.h>

#include "mxloom/abi.h"

typedef struct {
    int64_t (*take_released)(mxl_handle *buffer, int64_t capacity);
    int32_t (*invoke_host)(int32_t host, int64_t context, const mxl_value *scope,
                           const mxl_value *args, int64_t count, uint64_t ticket);
    void (*forget_host)(int32_t host, int64_t context);
} mxl_services;

typedef struct {
    int32_t (*open)(const char *checksum, mxl_result *result);
    int32_t (*call)(const mxl_caller *caller, const char *function, const mxl_value *args,
                    int64_t count, mxl_result *result, int32_t releases_pending);
    void (*reply)(uint64_t ticket, int32_t status, const mxl_value *value);
    void (*stop_other_threads)(void);
} mxl_engine;

/* `interpreter` is used only if Python is not running yet. On failure, returns null and a reason. */
typedef const mxl_engine *mxl_engine_start_fn(const mxl_services *services,
                                              const char *interpreter, const char *site_packages,
                                              char *reason, size_t capacity);

#endif
