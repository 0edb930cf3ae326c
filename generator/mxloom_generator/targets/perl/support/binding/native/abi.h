/* The library's ABI, which is looked up at run time so that building needs no library. */
#include <dlfcn.h>
#include <stdint.h>

typedef struct abi_value {
    int32_t tag;
    int32_t detail;
    int64_t size;
    union {
        int64_t integer;
        double real;
        uint64_t handle;
        const char *text;
        const struct abi_value *items;
    } as;
} abi_value;

typedef struct {
    uint64_t scope;
    const char *file;
    int64_t line;
} abi_caller;

typedef struct {
    abi_value value;
    uint64_t storage;
} abi_result;

enum { ABI_OK = 1, ABI_ERROR = 2 };

enum {
    TAG_DEFAULT, TAG_NONE, TAG_BOOL, TAG_INT, TAG_FLOAT, TAG_STRING, TAG_BYTES,
    TAG_LIST, TAG_MAP, TAG_OBJECT, TAG_ARRAY, TAG_HOST_VALUE, TAG_HOST_OBJECT
};

typedef void abi_invoke(int64_t, const abi_value *, const abi_value *, int64_t, uint64_t);
typedef void abi_forget(int64_t);

static struct {
    int32_t (*open_library)(const char *, abi_result *);
    int32_t (*call)(const abi_caller *, const char *, const abi_value *, int64_t, abi_result *);
    void (*release)(uint64_t);
    int32_t (*register_host)(abi_invoke *, abi_forget *);
    void (*reply)(uint64_t, int32_t, const abi_value *);
    int32_t host_id;
} abi;

/* Returns why the library cannot be used, or NULL. */
static const char *load_library(const char *path, abi_invoke *invoke, abi_forget *forget)
{
    void *library;
    if (abi.host_id)
        return NULL;
    if (!(library = dlopen(path, RTLD_NOW | RTLD_LOCAL))
        || !(abi.open_library = dlsym(library, "mxl_open"))
        || !(abi.call = dlsym(library, "mxl_call"))
        || !(abi.release = dlsym(library, "mxl_release"))
        || !(abi.register_host = dlsym(library, "mxl_register_host"))
        || !(abi.reply = dlsym(library, "mxl_reply")))
        return dlerror();
    abi.host_id = abi.register_host(invoke, forget);
    return abi.host_id ? NULL : "out of memory";
}
