/* The Python module `kernels`: programs of prepared kernel calls, which run without the GIL. */
#include "program.h"

static const NamedKernel *kernels = kernels_baseline;
static PyTypeObject program_type;

static void run_in_order(const Program *program)
{
    for (Py_ssize_t at = 0; at < program->count; at++)
        program->calls[at].kernel(program->calls[at].words);
}

static void run_part(const void *parts, int64_t number)
{
    run_in_order((const Program *)PyTuple_GET_ITEM((PyObject *)parts, number));
}

static void run_parts(const void *args)
{
    PyObject *parts = *(PyObject *const *)args;
    run_tasks(run_part, parts, PyTuple_GET_SIZE(parts));
}

/* Elementwise calls, whose first word is their count. They take turns on pieces that fit in the L1
   cache. A pointer into `markers` stands for a temporary, which exists only for one piece. */
enum { PIECE = 1024, PIECES_PER_TASK = 16 };
enum { ELEMENTWISE_WORDS = 18 }; /* Those of the longest such call, `gather_view`, and a null after them. */
typedef struct {
    const Program *program;
    int64_t count;
    const struct { uint8_t first_pointer, takes_start; } *layouts;
    const float *markers;
    int64_t temporaries;
} Fused;

static void run_pieces(const void *job, int64_t number)
{
    const Fused *fused = job;
    float *room = scratch(FOR_CALL, fused->temporaries * PIECE + 1);
    int64_t start = number * PIECES_PER_TASK * PIECE;
    for (int piece = 0; room && piece < PIECES_PER_TASK && start < fused->count; piece++, start += PIECE)
        for (Py_ssize_t at = 0; at < fused->program->count; at++) {
            KernelCall call;
            memcpy(&call, &fused->program->calls[at], offsetof(KernelCall, words[ELEMENTWISE_WORDS]));
            call.words[0].integer = Py_MIN(PIECE, fused->count - start);
            if (fused->layouts[at].takes_start)
                call.words[1].integer = start;
            for (int word = fused->layouts[at].first_pointer; word < ELEMENTWISE_WORDS && call.words[word].pointer; word++) {
                float *array = call.words[word].pointer;
                const uintptr_t marker = ((uintptr_t)array - (uintptr_t)fused->markers) / sizeof *array;
                call.words[word].pointer = marker < (uintptr_t)fused->temporaries ? room + marker * PIECE : array + start;
            }
            call.kernel(call.words);
        }
}

static void run_fused(const void *args)
{
    const int64_t per_task = PIECES_PER_TASK * PIECE;
    run_tasks(run_pieces, args, (((const Fused *)args)->count + per_task - 1) / per_task);
}

static bool read_arrays(PyObject *const *arrays, Py_ssize_t count, KernelCall *call, Py_ssize_t first)
{
    if (first + count > MOST_WORDS)
        return PyErr_SetString(PyExc_ValueError, "too many arguments for a kernel"), false;
    for (Py_ssize_t at = 0; at < count; at++) {
        Py_buffer view;
        if (arrays[at] == Py_None)
            continue;
        if (PyObject_GetBuffer(arrays[at], &view, PyBUF_STRIDES))
            return false;
        call->words[first + at].pointer = view.buf;
        PyBuffer_Release(&view);
    }
    return true;
}

bool read_kernel(PyObject *number, KernelCall *call)
{
    Py_ssize_t position = PyLong_AsSsize_t(number);
    if (position < 0)
        return PyErr_SetString(PyExc_ValueError, "no kernel has that number"), false;
    call->kernel = kernels[position].kernel;
    return true;
}

static PyObject *append(Program *self, const KernelCall *call, PyObject *used)
{
    if (self->count == self->capacity) {
        Py_ssize_t capacity = 2 * self->capacity + 4;
        KernelCall *larger = PyMem_Realloc(self->calls, (size_t)capacity * sizeof *larger);
        if (!larger)
            return PyErr_NoMemory();
        self->calls = larger;
        self->capacity = capacity;
    }
    if ((!self->referenced && !(self->referenced = PyList_New(0))) || PyList_Append(self->referenced, used))
        return NULL;
    self->calls[self->count++] = *call;
    Py_RETURN_NONE;
}

static PyObject *program_add(PyObject *self, PyObject *args)
{
    PyObject *number, *integers, *floats, *arrays;
    KernelCall call = {0};
    if (!PyArg_ParseTuple(args, "OO!O!O!", &number, &PyTuple_Type, &integers, &PyTuple_Type, &floats,
                          &PyTuple_Type, &arrays))
        return NULL;
    const Py_ssize_t first_float = PyTuple_GET_SIZE(integers);
    const Py_ssize_t first_array = first_float + PyTuple_GET_SIZE(floats);
    if (!read_kernel(number, &call) ||
        !read_arrays(&PyTuple_GET_ITEM(arrays, 0), PyTuple_GET_SIZE(arrays), &call, first_array))
        return NULL;
    for (Py_ssize_t at = 0; at < first_float; at++)
        call.words[at].integer = PyLong_AsLongLong(PyTuple_GET_ITEM(integers, at));
    for (Py_ssize_t at = first_float; at < first_array; at++)
        call.words[at].real = PyFloat_AsDouble(PyTuple_GET_ITEM(floats, at - first_float));
    return PyErr_Occurred() ? NULL : append((Program *)self, &call, arrays);
}

static PyObject *program_add_parallel(PyObject *self, PyObject *parts)
{
    if (!PyTuple_Check(parts))
        return PyErr_Format(PyExc_TypeError, "expected a tuple of programs");
    for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(parts); at++)
        if (!Py_IS_TYPE(PyTuple_GET_ITEM(parts, at), &program_type))
            return PyErr_Format(PyExc_TypeError, "expected a tuple of programs");
    KernelCall call = {run_parts, {{.pointer = parts}}};
    return append((Program *)self, &call, parts);
}

static PyObject *program_add_fused(PyObject *self, PyObject *args)
{
    PyObject *program, *layouts, *markers;
    long long count, temporaries;
    if (!PyArg_ParseTuple(args, "O!LSOL", &program_type, &program, &count, &layouts, &markers, &temporaries))
        return NULL;
    KernelCall call = {run_fused, {{.pointer = program}, {count}, {.pointer = PyBytes_AS_STRING(layouts)}, {0}, {temporaries}}};
    return read_arrays(&markers, 1, &call, 3) ? append((Program *)self, &call, args) : NULL;
}

static PyObject *finished(void)
{
    return take_memory_failure() ? PyErr_NoMemory() : Py_NewRef(Py_None);
}

static PyObject *program_run(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    Py_BEGIN_ALLOW_THREADS
    run_in_order((Program *)self);
    Py_END_ALLOW_THREADS
    return finished();
}

static void program_free(PyObject *self)
{
    PyMem_Free(((Program *)self)->calls);
    Py_XDECREF(((Program *)self)->referenced);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef program_methods[] = {
    {"add", program_add, METH_VARARGS, "Appends a kernel's number, integers, floats and arrays."},
    {"add_parallel", program_add_parallel, METH_O, "Appends programs that may run at once."},
    {"add_fused", program_add_fused, METH_VARARGS, "Appends elementwise calls that run piece by piece."},
    {"run", program_run, METH_NOARGS, "Runs every kernel call in order."},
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

/* Up to this many elements, releasing the GIL costs more than the kernel. */
enum { SMALL_SIZE = 4096 };

/* The call's first word is its size. */
bool run_elementwise_call(KernelCall *call)
{
    PyThreadState *saved = call->words[0].integer > SMALL_SIZE ? PyEval_SaveThread() : NULL;
    call->kernel(call->words);
    if (saved)
        PyEval_RestoreThread(saved);
    return !take_memory_failure() || PyErr_NoMemory();
}

static PyObject *run_elementwise(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    KernelCall call = {0};
    if (count < 2)
        return PyErr_Format(PyExc_TypeError, "expected a kernel's number, a size and arrays");
    call.words[0].integer = PyLong_AsLongLong(args[1]);
    if (PyErr_Occurred() || !read_kernel(args[0], &call) || !read_arrays(args + 2, count - 2, &call, 1))
        return NULL;
    return run_elementwise_call(&call) ? Py_NewRef(Py_None) : NULL;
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
     "Runs a formula's kernel on a size, settings and arrays."},
    {"use_instructions", use_instructions, METH_O, "Chooses an instruction set, if the CPU has it."},
    {"use_threads", use_threads, METH_VARARGS, "Sets the number of threads, before any kernel runs."},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kernels", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit_kernels(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddType(module, &program_type) || add_eager_functions(module)))
        Py_CLEAR(module);
    return module;
}
