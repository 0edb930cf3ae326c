/* A template is a program whose arrays are given in each run, paired with the bytes of its layout.
   After the header come the size in bytes of each array, and then the patches, in the order of their
   calls. The array after the last is scratch. */

enum { MOST_OPERANDS = 32 };
typedef struct {
    int64_t operands, patches, scratch_bytes, is_quick, sizes[];
} Layout;
typedef struct {
    int64_t call, word, operand, offset;
} Patch;

static void run_patched(const Program *program, const Layout *layout, char *const *memory)
{
    const Patch *patch = (const Patch *)(layout->sizes + layout->operands), *last = patch + layout->patches;
    for (Py_ssize_t at = 0; at < program->count; at++) {
        KernelCall call = program->calls[at];
        for (; patch < last && patch->call == at; patch++)
            call.words[patch->word].pointer = memory[patch->operand] + patch->offset;
        call.kernel(call.words);
    }
}

/* Returns 1 once it has run, 0 if an array is not plain or has another size, and -1 on an error. */
static int run_template(PyObject *template, PyObject *const *arrays)
{
    const Layout *layout = (const Layout *)PyBytes_AS_STRING(PyTuple_GET_ITEM(template, 1));
    char *memory[MOST_OPERANDS + 1];
    for (int64_t at = 0; at < layout->operands; at++) {
        if (!is_plain(arrays[at]) || PyArray_NBYTES((PyArrayObject *)arrays[at]) != layout->sizes[at])
            return 0;
        memory[at] = PyArray_DATA((PyArrayObject *)arrays[at]);
    }
    char *room = memory[layout->operands] = layout->scratch_bytes ? PyMem_Malloc((size_t)layout->scratch_bytes) : NULL;
    if (layout->scratch_bytes && !room)
        return PyErr_NoMemory(), -1;
    for (int64_t at = 0; at < layout->operands; at++)
        Py_INCREF(arrays[at]);
    PyThreadState *saved = layout->is_quick ? NULL : PyEval_SaveThread();
    run_patched((Program *)PyTuple_GET_ITEM(template, 0), layout, memory);
    if (saved)
        PyEval_RestoreThread(saved);
    for (int64_t at = 0; at < layout->operands; at++)
        Py_DECREF(arrays[at]);
    PyMem_Free(room);
    return take_memory_failure() ? (PyErr_NoMemory(), -1) : 1;
}
