/* Loads Python and the engine into the process, once. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

static const mxl_services services = {mxl_take_released, mxl_invoke_host, mxl_forget_host};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static const mxl_engine *_Atomic engine;
static mxl_message failure;

static void stop_other_threads(void)
{
    if (engine)
        engine->stop_other_threads();
}

/* Registered this early, it runs after the exit handlers by which a host ends its own threads. */
__attribute__((constructor)) static void prepare_for_exit(void)
{
    atexit(stop_other_threads);
}

static bool check_version(const char *version)
{
    if (strstr(version, "free-threading")) {
        mxl_append(&failure, "this process has a free-threaded Python, and the library relies on the GIL. "
                             "Use a standard build of Python.");
        return false;
    }
    if (strncmp(version, PYTHON_VERSION ".", strlen(PYTHON_VERSION ".")) == 0)
        return true;
    mxl_append(&failure,
               "the library in %s was built for Python " PYTHON_VERSION ", but this process has "
               "Python %.*s. Install mxloom with that Python.",
               mxl_own_folder().text, (int)strcspn(version, " "), version);
    return false;
}

static bool provide_python(mxl_file *interpreter)
{
    const char *(*version)(void) = (const char *(*)(void))dlsym(RTLD_DEFAULT, "Py_GetVersion");
    int (*is_running)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    if (!version || !is_running)
        return mxl_find_interpreter(interpreter, &failure) &&
               mxl_load_libpython(*interpreter, &failure);
    return check_version(version()) &&
           (is_running() || mxl_find_interpreter(interpreter, &failure));
}

static void load_engine(const char *interpreter)
{
    mxl_file folder = mxl_own_folder();
    void *object = dlopen(mxl_file_in(folder, "engine.so").text, RTLD_NOW | RTLD_LOCAL);
    mxl_engine_start_fn *start =
        object ? (mxl_engine_start_fn *)dlsym(object, "mxl_engine_start") : NULL;
    if (!start) {
        mxl_append(&failure, "%s. Use the library where it was installed, or link to it.", dlerror());
        return;
    }
    size_t used = strlen(failure.text);
    engine = start(&services, interpreter, mxl_parent_of(folder).text, failure.text + used,
                   sizeof failure.text - used);
}

static void start_once(void)
{
    mxl_file interpreter = {""};
    mxl_append(&failure, "mxloom could not start: ");
    if (provide_python(&interpreter))
        load_engine(interpreter.text);
    mxl_make_utf8(&failure);
}

const mxl_engine *mxl_start_engine(const char **reason)
{
    pthread_once(&once, start_once);
    *reason = failure.text;
    return engine;
}

const mxl_engine *mxl_running_engine(void)
{
    return engine;
}
