/* The engine: the part of the library that uses Python. cffi wraps this file in its own code. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "engine.h"

static const mxl_services *core;

#include "gate.h"
#include "forks.h"
#include "handles.h"
#include "plain_calls.h"
#include "direct_calls.h"

static int32_t mxl_invoke_host(int32_t host, int64_t context, const mxl_value *scope,
                               const mxl_value *args, int64_t count, uint64_t ticket)
{
    bool worked = set_working(false);
    int32_t found = core->invoke_host(host, context, scope, args, count, ticket);
    set_working(worked);
    return found;
}

static void mxl_forget_host(int32_t host, int64_t context)
{
    bool worked = set_working(false);
    core->forget_host(host, context);
    set_working(worked);
}

/* Calls its first argument with the others, with the thread marked idle for forks and exits. */
static PyObject *call_while_idle(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    bool worked = set_working(false);
    PyObject *result = PyObject_Vectorcall(args[0], args + 1, (size_t)count - 1, NULL);
    set_working(worked);
    return result;
}

static int share_gate(void)
{
    static PyMethodDef functions[] = {
        {"call_while_idle", (PyCFunction)(void (*)(void))call_while_idle, METH_FASTCALL, NULL}, {0}};
    PyObject *module = PyImport_ImportModule("mxloom_runtime.abi.native");
    int shared = module && !PyModule_AddFunctions(module, functions);
    Py_XDECREF(module);
    return shared;
}

/* cffi defines these, and the runtime implements them. */
static int32_t mxl_py_meet_thread(void);
static int32_t mxl_py_open(const char *checksum, mxl_result *result);

/* Set when a Python host has shut down, after which entering Python would crash. */
static volatile int python_is_gone;

static void note_python_is_gone(void)
{
    python_is_gone = 1;
}

static int32_t guarded_open(const char *checksum, mxl_result *result)
{
    bool worked = set_working(true);
    int32_t status = python_is_gone ? 0 : mxl_py_open(checksum, result);
    set_working(worked);
    return status;
}

/* A caller that holds the GIL is Python, which gets a signal handler's exception unchanged. */
static void leave_python(PyGILState_STATE state)
{
    if (state != PyGILState_LOCKED)
        PyErr_Clear();
    PyGILState_Release(state);
}

static int32_t call(const mxl_caller *caller, const char *function, const mxl_value *args,
                    int64_t count, mxl_result *result, int32_t releases_pending)
{
    /* cffi caches a thread state for each new thread, which is far cheaper than one for each call. */
    if (!PyGILState_GetThisThreadState() && !mxl_py_meet_thread())
        return 0;
    PyGILState_STATE state = PyGILState_Ensure();
    if (releases_pending)
        give_back_released();
    int32_t status = dispatch(caller, function, args, count, result, state == PyGILState_LOCKED);
    leave_python(state);
    return status;
}

static int32_t guarded_call(const mxl_caller *caller, const char *function, const mxl_value *args,
                            int64_t count, mxl_result *result, int32_t releases_pending)
{
    bool worked = set_working(true);
    int32_t status = python_is_gone ? 0 : call(caller, function, args, count, result, releases_pending);
    set_working(worked);
    return status;
}

static void guarded_reply(uint64_t ticket, int32_t status, const mxl_value *value)
{
    bool worked = set_working(true);
    if (!python_is_gone) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_XDECREF(PyObject_CallFunction(entry.take_reply, "KiN", (unsigned long long)ticket, (int)status,
                                         PyLong_FromVoidPtr((void *)value)));
        leave_python(state);
    }
    set_working(worked);
}

/* Whether it was this library that started Python. */
static int embedded;

static void call_embedded(const char *function)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *module = PyImport_ImportModule("mxloom_runtime.abi.embedded");
    PyObject *result = module ? PyObject_CallMethod(module, function, NULL) : NULL;
    if (!result)
        PyErr_WriteUnraisable(module);
    Py_XDECREF(result);
    Py_XDECREF(module);
    PyGILState_Release(state);
}

static void prepare_to_exit(void)
{
    if (!close_gate_for_exit() && embedded)
        call_embedded("finish");
}

/* An isolated Python reads no PYTHON* variables, and leaves the locale and C's streams alone. */
static PyStatus initialize_isolated(const char *interpreter)
{
    PyPreConfig preconfig;
    PyPreConfig_InitIsolatedConfig(&preconfig);
    preconfig.utf8_mode = 1;
    PyStatus status = Py_PreInitialize(&preconfig);
    if (PyStatus_Exception(status))
        return status;

    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.buffered_stdio = 0; /* Python is never shut down, so nothing would flush it. */
    status = PyConfig_SetBytesString(&config, &config.executable, interpreter);
    if (!PyStatus_Exception(status))
        status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    return status;
}

static int import(const char *name)
{
    PyObject *module = PyImport_ImportModule(name);
    Py_XDECREF(module);
    return module != NULL;
}

/* The first import of the signal module takes over SIGINT, whatever Python was told. */
static int spare_interrupt_handler(const struct sigaction *hosts)
{
    int imported = import("_signal");
    sigaction(SIGINT, hosts, NULL);
    return imported;
}

/* The library may be outside the interpreter's own prefix, as with `pip install --user`. */
static int use_site_packages(const char *folder)
{
    PyObject *site = PyImport_ImportModule("site");
    PyObject *path = site ? PyUnicode_DecodeFSDefault(folder) : NULL;
    int known = path ? PySequence_Contains(PySys_GetObject("path"), path) : -1;
    if (known == 0)
        Py_XDECREF(PyObject_CallMethod(site, "addsitedir", "O", path));
    Py_XDECREF(path);
    Py_XDECREF(site);
    return !PyErr_Occurred();
}

static void describe_exception(const char *site_packages, char *reason, size_t capacity)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *text = PyObject_Str(value);
    const char *utf8 = text ? PyUnicode_AsUTF8(text) : NULL;
    snprintf(reason, capacity, "importing the runtime for %s raised %s: %s", site_packages,
             PyExceptionClass_Name(type), utf8 ? utf8 : "");
    PyErr_Clear();
    Py_XDECREF(text);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
}

static const mxl_engine *start(const char *interpreter, const char *site_packages, char *reason,
                               size_t capacity)
{
    static const mxl_engine engine = {guarded_open, guarded_call, guarded_reply, prepare_to_exit};
    struct sigaction on_interrupt;
    embedded = !Py_IsInitialized();
    if (embedded) {
        sigaction(SIGINT, NULL, &on_interrupt);
        PyStatus status = initialize_isolated(interpreter);
        if (PyStatus_Exception(status)) {
            snprintf(reason, capacity, "%s failed to initialize: %s", interpreter,
                     status.err_msg ? status.err_msg : "it asked to exit");
            return NULL;
        }
        PyEval_SaveThread();
    }

    /* cffi would only print why an import failed, so the imports are tried here first. */
    PyGILState_STATE state = PyGILState_Ensure();
    int ready = !embedded ||
                (spare_interrupt_handler(&on_interrupt) && use_site_packages(site_packages));
    ready = ready && import("_cffi_backend") && share_table() && share_gate() && share_direct_calls() &&
            meet_entry();
    if (ready)
        Py_AtExit(note_python_is_gone);
    else
        describe_exception(site_packages, reason, capacity);
    PyGILState_Release(state);
    if (!ready)
        return NULL;

    if (cffi_start_python() != 0) {
        snprintf(reason, capacity, "the runtime failed to attach; standard error has the cause");
        return NULL;
    }
    if (embedded) {
        follow_forks();
        call_embedded("start");
    }
    return &engine;
}

MXL_API mxl_engine_start_fn mxl_engine_start;

const mxl_engine *mxl_engine_start(const mxl_services *services, const char *interpreter,
                                   const char *site_packages, char *reason, size_t capacity)
{
    core = services;
    prepare_gate();
    /* Python decodes the paths in .pth files by the locale, which in most hosts is ASCII. */
    locale_t utf8 = Py_IsInitialized() ? NULL : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t hosts = uselocale(utf8);
    const mxl_engine *engine = start(interpreter, site_packages, reason, capacity);
    uselocale(hosts);
    if (utf8)
        freelocale(utf8);
    return engine;
}
