/* Loads libmxloom.so at the first call, from the folder above this library's real path. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "call.h"

static char own_folder[PATH_MAX];
static char failure[2 * PATH_MAX];
static const mx_runtime *_Atomic running;

/* The name that was given to the loader may be relative, and the host may change folder later. */
__attribute__((constructor)) static void remember_own_folder(void)
{
    Dl_info info;
    if (dladdr(own_folder, &info) && realpath(info.dli_fname, own_folder))
        *strrchr(own_folder, '/') = '\0';
}

#define PYTHON(name, result, ...) \
    result (*name)(__VA_ARGS__) = (result (*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #name)

/* A host that is Python may be from an environment without mxloom. guest.py lets it find ours. */
static void prepare_python_host(void)
{
    PYTHON(Py_IsInitialized, int, void);
    if (!Py_IsInitialized || !Py_IsInitialized())
        return;
    PYTHON(PyGILState_Ensure, int, void);
    PYTHON(PyGILState_Release, void, int);
    PYTHON(PyImport_ImportModule, void *, const char *);
    PYTHON(PyUnicode_DecodeFSDefault, void *, const char *);
    PYTHON(PyObject_CallMethod, void *, void *, const char *, const char *, ...);
    PYTHON(PyErr_WriteUnraisable, void, void *);
    PYTHON(Py_DecRef, void, void *);

    char script[PATH_MAX + 32];
    snprintf(script, sizeof script, "%s/guest.py", own_folder);
    int state = PyGILState_Ensure();
    void *runpy = PyImport_ImportModule("runpy");
    void *result =
        runpy ? PyObject_CallMethod(runpy, "run_path", "N", PyUnicode_DecodeFSDefault(script)) : NULL;
    if (!result)
        PyErr_WriteUnraisable(runpy);
    Py_DecRef(result);
    Py_DecRef(runpy);
    PyGILState_Release(state);
}

static void start_once(void)
{
    static mx_runtime runtime;
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/../libmxloom.so", own_folder);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library) {
        runtime.call = (__typeof__(mxl_call) *)dlsym(library, "mxl_call");
        runtime.release = (__typeof__(mxl_release) *)dlsym(library, "mxl_release");
    }
    if (!runtime.call || !runtime.release) {
        snprintf(failure, sizeof failure,
                 "%s. Use libmxnet.so where it was installed, or through a symbolic link.", dlerror());
        return;
    }
    prepare_python_host();
    mxl_result result;
    if (runtime.call(NULL, KEY("open"), NULL, 0, &result) == MXL_OK)
        running = &runtime;
    else
        snprintf(failure, sizeof failure, "%s", result.value.as.items[1].as.text);
    runtime.release(result.storage);
}

const mx_runtime *mx_start_runtime(const char **reason)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    *reason = failure;
    return running;
}

const mx_runtime *mx_running_runtime(void)
{
    return running;
}
