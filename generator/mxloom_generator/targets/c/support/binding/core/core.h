/* Declarations that the core's files share. */
#ifndef MXL_CORE_H
#define MXL_CORE_H

#include <limits.h>
#include <stdbool.h>

#include "engine.h"

/* releases.c */
bool mxl_releases_pending(void);
int64_t mxl_take_released(mxl_handle *buffer, int64_t capacity);

/* hosts.c */
int32_t mxl_invoke_host(int32_t host, int64_t context, const mxl_value *scope,
                        const mxl_value *args, int64_t count, uint64_t ticket);
void mxl_forget_host(int32_t host, int64_t context);
void mxl_forget_host_values(const mxl_value *values, int64_t count);

/* message.c. What does not fit is dropped. */
typedef struct {
    char text[8192];
} mxl_message;
__attribute__((format(printf, 2, 3))) void mxl_append(mxl_message *message, const char *format, ...);
void mxl_make_utf8(mxl_message *message);

/* environment.c */
typedef struct {
    char text[PATH_MAX];
} mxl_file;
mxl_file mxl_own_folder(void);
mxl_file mxl_parent_of(mxl_file file);
mxl_file mxl_file_in(mxl_file folder, const char *name);
bool mxl_find_interpreter(mxl_file *interpreter, mxl_message *reason);
bool mxl_load_libpython(mxl_file interpreter, mxl_message *reason);

/* startup.c. Starts the engine once. If that failed, returns null and the reason, every time. */
const mxl_engine *mxl_start_engine(const char **reason);
const mxl_engine *mxl_running_engine(void);

#endif
