/* Records a prepared call on autograd's tape, and finds the steps that a result came from. */

/* The step of an entry, and null for a leaf's entry or None. */
static PyObject *step_of(PyObject *entry)
{
    return entry != Py_None && IS(Step, PyTuple_GET_ITEM(entry, 0)) ? PyTuple_GET_ITEM(entry, 0) : NULL;
}

static PyObject *live_entry(PyObject *array)
{
    PyObject *entry = SLOT(NDArray, array, entry), *step = step_of(entry);
    return step && SLOT(Step, step, freed) == Py_True ? Py_None : entry;
}

/* `NDArray.version`, which is itself called for an array that shares its memory. */
static PyObject *version_of(PyObject *array)
{
    if (SLOT(NDArray, array, buffer) != Py_None)
        return PyObject_CallMethodNoArgs(array, names.version);
    PyObject *known = SLOT(NDArray, array, _version);
    PyObject *version = known == Py_None ? Py_NewRef(Py_None) : PyObject_CallNoArgs(known);
    if (!version || (version != Py_None && SLOT(Version, version, is_copy) == Py_False))
        return version;
    Py_SETREF(version, NEW(Version));
    if (!version)
        return NULL;
    FILL(Version, version, values, SLOT(NDArray, array, _values));
    FILL(Version, version, is_copy, Py_False);
    PyObject *reference = PyWeakref_NewRef(version, NULL);
    if (reference)
        Py_SETREF(SLOT(NDArray, array, _version), reference);
    else
        Py_CLEAR(version);
    return version;
}

static PyObject *source_of(PyObject *array)
{
    return Py_NewRef(live_entry(array));
}

static PyObject *mapped(PyObject *(*function)(PyObject *), PyObject *const *arrays, Py_ssize_t count)
{
    PyObject *results = PyTuple_New(count);
    for (Py_ssize_t at = 0; results && at < count; at++)
        if (!(PyTuple_GET_ITEM(results, at) = function(arrays[at])))
            Py_CLEAR(results);
    return results;
}

static PyObject *new_call(PyObject *prepared, PyObject *training, PyObject *context)
{
    PyObject *call = NEW(Call);
    if (call) {
        FILL(Call, call, training, training);
        FILL(Call, call, random, SLOT(Prepared, prepared, random));
        FILL(Call, call, context, context);
        FILL(Call, call, saved, SLOT(Prepared, prepared, saved));
        FILL(Call, call, blamed, Py_None);
        SLOT(Call, call, accumulating) = PyTuple_New(0);
    }
    return call;
}

static bool record(PyObject *operation, PyObject *prepared, PyObject *training, PyObject *const *inputs,
                   Py_ssize_t count, PyObject *result)
{
    Py_ssize_t constants = 0;
    while (constants < count && live_entry(inputs[constants]) == Py_None)
        constants++;
    if (constants == count)
        return true;
    PyObject *step = NEW(Step), *entry = NULL;
    if (step && FILL(Step, step, freed, Py_False) && (SLOT(Step, step, name) = PyObject_GetAttr(operation, names.name)) &&
        (SLOT(Step, step, kernel) = PyObject_GetAttr(operation, names.kernel)) &&
        (SLOT(Step, step, call) = new_call(prepared, training, SLOT(NDArray, result, context))) &&
        (SLOT(Step, step, sources) = mapped(source_of, inputs, count)) &&
        (SLOT(Step, step, inputs) = mapped(version_of, inputs, count)) &&
        (SLOT(Step, step, outputs) = mapped(version_of, &result, 1)) && (entry = Py_BuildValue("Oi", step, 0)))
        Py_SETREF(SLOT(NDArray, result, entry), entry);
    Py_XDECREF(step);
    return entry != NULL;
}

/* Pushes the steps of some entries, so that the first is on top. */
static int push_steps(PyObject *stack, PyObject *entries)
{
    for (Py_ssize_t at = PySequence_Fast_GET_SIZE(entries); at--;) {
        PyObject *step = step_of(PySequence_Fast_GET_ITEM(entries, at));
        if (step && PyList_Append(stack, step))
            return -1;
    }
    return 0;
}

/* Takes a list of entries and a set. Returns the steps depth first, each after its sources, or None if
   one has been freed. On the stack, None lies over a step whose sources are being visited. */
static PyObject *history(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t Py_UNUSED(count))
{
    PyObject *order = PyList_New(0), *stack = PyList_New(0), *seen = PySet_New(NULL);
    bool failed = !order || !stack || !seen || push_steps(stack, args[0]), is_freed = false;
    for (Py_ssize_t top; !failed && !is_freed && (top = PyList_GET_SIZE(stack) - 1) >= 0;) {
        PyObject *step = PyList_GET_ITEM(stack, top);
        if (step == Py_None)
            failed = PyList_Append(order, PyList_GET_ITEM(stack, top - 1)) || PyList_SetSlice(stack, top - 1, top + 1, NULL);
        else if (PySet_Contains(seen, step))
            failed = PyList_SetSlice(stack, top, top + 1, NULL);
        else if (!(is_freed = SLOT(Step, step, freed) == Py_True))
            failed = PySet_Add(seen, step) || PyList_Append(stack, Py_None) ||
                     (!PySet_Contains(args[1], step) && push_steps(stack, SLOT(Step, step, sources)));
    }
    Py_XDECREF(stack);
    Py_XDECREF(seen);
    if (failed || is_freed)
        Py_XSETREF(order, failed ? NULL : Py_NewRef(Py_None));
    return order;
}
