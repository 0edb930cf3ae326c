/* The Python module `kernels`: programs of prepared commands, which run without the GIL. */
#include <Python.h>

#include "command.h"

static const NamedKernel *kernels = kernels_baseline;

typedef struct {
    PyObject_HEAD
    Command *commands;
    Py_ssize_t count, capacity;
    PyObject *kept; /* The arrays and programs that the commands point into. */
} Program;

static PyTypeObject program_type;

static void run_in_turn(const Program *program)
{
    for (Py_ssize_t at = 0; at < program->count; at++)
        program->commands[at].kernel(&program->commands[at]);
}

static void run_part(const void *parts, int64_t number)
{
    run_in_turn((const Program *)PyTuple_GET_ITEM((PyObject *)parts, number));
}

static void run_parts(const Command *command)
{
    run_tasks(run_part, command->arrays[0], command->sizes[0]);
}

static bool read_arrays(PyObject *const *arrays, Py_ssize_t count, Command *command)
{
    if (count > MOST_ARRAYS)
        return PyErr_SetString(PyExc_ValueError, "too many arrays for a command"), false;
    for (Py_ssize_t at = 0; at < count; at++) {
        Py_buffer view;
        if (arrays[at] == Py_None)
            continue;
        if (PyObject_GetBuffer(arrays[at], &view, PyBUF_STRIDES))
            return false;
        command->arrays[at] = view.buf;
        PyBuffer_Release(&view);
    }
    return true;
}

static bool read_kernel(PyObject *number, Command *command)
{
    Py_ssize_t position = PyLong_AsSsize_t(number);
    if (position < 0)
        return PyErr_SetString(PyExc_ValueError, "no kernel has that number"), false;
    command->kernel = kernels[position].kernel;
    return true;
}

static PyObject *append(Program *self, const Command *command, PyObject *used)
{
    if (self->count == self->capacity) {
        Py_ssize_t capacity = 2 * self->capacity + 4;
        Command *larger = PyMem_Realloc(self->commands, (size_t)capacity * sizeof *larger);
        if (!larger)
            return PyErr_NoMemory();
        self->commands = larger;
        self->capacity = capacity;
    }
    if ((!self->kept && !(self->kept = PyList_New(0))) || PyList_Append(self->kept, used))
        return NULL;
    self->commands[self->count++] = *command;
    Py_RETURN_NONE;
}

static PyObject *program_add(PyObject *self, PyObject *args)
{
    PyObject *number, *arrays, *sizes, *reals;
    Command command = {0};
    if (!PyArg_ParseTuple(args, "OO!O!O!", &number, &PyTuple_Type, &arrays, &PyTuple_Type, &sizes,
                          &PyTuple_Type, &reals) ||
        !read_kernel(number, &command) ||
        !read_arrays(&PyTuple_GET_ITEM(arrays, 0), PyTuple_GET_SIZE(arrays), &command))
        return NULL;
    if (PyTuple_GET_SIZE(sizes) > MOST_SIZES || PyTuple_GET_SIZE(reals) > MOST_REALS)
        return PyErr_Format(PyExc_ValueError, "too many numbers for a command");
    for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(sizes); at++)
        command.sizes[at] = PyLong_AsLongLong(PyTuple_GET_ITEM(sizes, at));
    for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(reals); at++)
        command.reals[at] = PyFloat_AsDouble(PyTuple_GET_ITEM(reals, at));
    return PyErr_Occurred() ? NULL : append((Program *)self, &command, arrays);
}

static PyObject *program_add_side_by_side(PyObject *self, PyObject *parts)
{
    if (!PyTuple_Check(parts))
        return PyErr_Format(PyExc_TypeError, "expected a tuple of programs");
    for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(parts); at++)
        if (!Py_IS_TYPE(PyTuple_GET_ITEM(parts, at), &program_type))
            return PyErr_Format(PyExc_TypeError, "expected a tuple of programs");
    Command command = {run_parts, {(float *)parts}, {PyTuple_GET_SIZE(parts)}, {0}};
    return append((Program *)self, &command, parts);
}

static PyObject *finished(void)
{
    return take_memory_failure() ? PyErr_NoMemory() : Py_NewRef(Py_None);
}

static PyObject *program_run(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    Py_BEGIN_ALLOW_THREADS
    run_in_turn((Program *)self);
    Py_END_ALLOW_THREADS
    return finished();
}

static void program_free(PyObject *self)
{
    PyMem_Free(((Program *)self)->commands);
    Py_XDECREF(((Program *)self)->kept);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef program_methods[] = {
    {"add", program_add, METH_VARARGS, "Appends a kernel's number, arrays, sizes and reals."},
    {"add_side_by_side", program_add_side_by_side, METH_O, "Appends programs that may run at once."},
    {"run", program_run, METH_NOARGS, "Runs every command in turn."},
    {0},
};

static PyTypeObject program_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "kernels.Program",
    .tp_basicsize = sizeof(Program),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = PyType_GenericNew,
    .tp_dealloc = program_free,
    .tp_methods = program_methods,
};

/* Giving up the GIL would cost more than this many elements do. */
enum { BRIEF_SIZE = 4096 };

static PyObject *run_elementwise(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    Command command = {0};
    if (count < 2)
        return PyErr_Format(PyExc_TypeError, "expected a kernel's number, a size and arrays");
    command.sizes[0] = PyLong_AsLongLong(args[1]);
    if (PyErr_Occurred() || !read_kernel(args[0], &command) || !read_arrays(args + 2, count - 2, &command))
        return NULL;
    PyThreadState *saved = command.sizes[0] > BRIEF_SIZE ? PyEval_SaveThread() : NULL;
    command.kernel(&command);
    if (saved)
        PyEval_RestoreThread(saved);
    return finished();
}

static const NamedKernel *kernels_for(const char *name)
{
#if defined(__x86_64__)
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (!strcmp(name, "avx512"))
        return has_avx2 && __builtin_cpu_supports("avx512f") ? kernels_avx512 : NULL;
    if (!strcmp(name, "avx2"))
        return has_avx2 ? kernels_avx2 : NULL;
#endif
    return strcmp(name, "baseline") ? NULL : kernels_baseline;
}

static PyObject *use_instructions(PyObject *Py_UNUSED(module), PyObject *name)
{
    const char *text = PyUnicode_AsUTF8(name);
    if (!text)
        return NULL;
    const NamedKernel *found = kernels_for(text);
    kernels = found ? found : kernels;
    return PyBool_FromLong(found != NULL);
}

static PyObject *use_threads(PyObject *Py_UNUSED(module), PyObject *args)
{
    int count;
    if (!PyArg_ParseTuple(args, "i", &count))
        return NULL;
    set_thread_count(count);
    Py_RETURN_NONE;
}

static PyObject *names(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    PyObject *list = PyList_New(0);
    for (const NamedKernel *each = kernels; list && each->name; each++) {
        PyObject *name = PyUnicode_FromString(each->name);
        if (!name || PyList_Append(list, name))
            Py_CLEAR(list);
        Py_XDECREF(name);
    }
    return list;
}

static PyMethodDef functions[] = {
    {"names", names, METH_NOARGS, "The kernels' names, in the order of their numbers."},
    {"run_elementwise", (PyCFunction)(void (*)(void))run_elementwise, METH_FASTCALL,
     "Runs one kernel whose only number is its size."},
    {"use_instructions", use_instructions, METH_O, "Chooses an instruction set, if the CPU has it."},
    {"use_threads", use_threads, METH_VARARGS, "Sets the number of threads, before any kernel runs."},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kernels", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit_kernels(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddType(module, &program_type))
        Py_CLEAR(module);
    return module;
}
