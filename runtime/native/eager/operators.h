/* Runs an operator's prepared calls, forward and backward. */

static PyObject *prepared_for(PyObject *operation, PyObject *training, PyObject *const *inputs, Py_ssize_t count)
{
    PyObject *key = PyTuple_New(2 + count);
    if (!key || !(PyTuple_GET_ITEM(key, 0) = PyObject_GetAttr(operation, names.kernel)))
        return Py_XDECREF(key), NULL;
    PyTuple_SET_ITEM(key, 1, Py_NewRef(training));
    for (Py_ssize_t at = 0; at < count; at++)
        PyTuple_SET_ITEM(key, 2 + at, Py_NewRef(SLOT(NDArray, inputs[at], shape)));
    PyObject *prepared = Py_XNewRef(PyDict_GetItem(runtime.cache, key));
    if (!prepared)
        prepared = PyObject_CallFunctionObjArgs(runtime.prepare, operation, key, NULL);
    Py_DECREF(key);
    return prepared;
}

static bool are_plain(PyObject *const *inputs, Py_ssize_t count)
{
    for (Py_ssize_t at = 0; at < count; at++)
        if (!plain_values(inputs[at]))
            return false;
    return 0 < count && count < MOST_OPERANDS;
}

static PyObject *run_forward(PyObject *scope, PyObject *operation, PyObject *const *inputs, Py_ssize_t count)
{
    if (!are_plain(inputs, count) || is_set(runtime.profiling, names.is_on))
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *training = is_set(scope, names.training) ? Py_True : Py_False;
    PyObject *prepared = prepared_for(operation, training, inputs, count);
    if (prepared == Py_None)
        return Py_DECREF(prepared), Py_NewRef(Py_NotImplemented);
    PyObject *result = prepared ? new_result(inputs[0], SLOT(Prepared, prepared, shape)) : NULL;
    if (result) {
        PyObject *arrays[MOST_OPERANDS] = {SLOT(NDArray, result, _values)};
        for (Py_ssize_t at = 0; at < count; at++)
            arrays[1 + at] = SLOT(NDArray, inputs[at], _values);
        const int ran = run_template(SLOT(Prepared, prepared, forward), arrays);
        if (ran <= 0)
            Py_SETREF(result, ran ? NULL : Py_NewRef(Py_NotImplemented));
        else if (is_set(scope, names.recording) && !record(operation, prepared, training, inputs, count, result))
            Py_CLEAR(result);
    }
    Py_XDECREF(prepared);
    return result;
}

static PyObject *run_prepared(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t Py_UNUSED(count))
{
    PyObject *inputs = PySequence_Tuple(args[2]);
    PyObject *result = inputs ? run_forward(args[0], args[1], &PyTuple_GET_ITEM(inputs, 0), PyTuple_GET_SIZE(inputs)) : NULL;
    Py_XDECREF(inputs);
    return result;
}

/* The items of `operator_shortcuts.Known`. */
enum { INPUT_PARAMETERS, IS_VARIADIC, OPERATIONS, LEARN };

static PyObject *call_operator(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    PyObject *known = args[0], *scope = args[1], *const *values = args + 2, *const *inputs = values;
    const Py_ssize_t parameters = PyLong_AsSsize_t(PyTuple_GET_ITEM(known, INPUT_PARAMETERS));
    Py_ssize_t given = parameters;
    if ((count -= 2) < parameters)
        Py_RETURN_NOTIMPLEMENTED;
    if (PyTuple_GET_ITEM(known, IS_VARIADIC) == Py_False)
        while (given && (values[given - 1] == Py_None || values[given - 1] == runtime.OMITTED))
            given--;
    else if (PyList_CheckExact(values[0]) || PyTuple_CheckExact(values[0]))
        inputs = PySequence_Fast_ITEMS(values[0]), given = Py_SIZE(values[0]);
    else
        Py_RETURN_NOTIMPLEMENTED;
    /* An array as `out` is not plain, so such a call has no key. */
    PyObject *key = are_plain(inputs, given) ? key_of(values + parameters, count - parameters, given) : Py_NewRef(Py_None);
    if (!key || key == Py_None)
        return key ? (Py_DECREF(key), Py_NewRef(Py_NotImplemented)) : NULL;
    PyObject *operation = Py_XNewRef(PyDict_GetItem(PyTuple_GET_ITEM(known, OPERATIONS), key));
    if (!operation) {
        PyObject *all = mapped(Py_NewRef, values, count);
        operation = all ? PyObject_CallFunction(PyTuple_GET_ITEM(known, LEARN), "OnN", key, given, all) : NULL;
    }
    Py_DECREF(key);
    PyObject *result = operation == Py_None ? Py_NewRef(Py_NotImplemented)
                       : operation          ? run_forward(scope, operation, inputs, given)
                                            : NULL;
    Py_XDECREF(operation);
    return result;
}

/* Fills `results`, and returns what `run_template` does. `known` is a template, and the positions of the
   inputs whose gradients it writes. */
static int run_gradients(PyObject *known, PyObject *const *args, PyObject *results)
{
    PyObject *template = PyTuple_GET_ITEM(known, 0), *positions = PyTuple_GET_ITEM(known, 1);
    PyObject *arrays[MOST_OPERANDS] = {args[1], args[2]}, *inputs = args[3], *targets = args[5];
    const Py_ssize_t count = PyList_GET_SIZE(inputs), written = PyList_GET_SIZE(positions);
    if (!written || template == Py_None)
        return !written;
    for (Py_ssize_t at = 0; at < count; at++)
        if (!is_plain(arrays[2 + at] = PyList_GET_ITEM(inputs, at)))
            return 0;
    for (Py_ssize_t number = 0; number < written; number++) {
        const Py_ssize_t at = PyLong_AsSsize_t(PyList_GET_ITEM(positions, number));
        PyObject *target = PyList_GET_ITEM(targets, at);
        PyObject *result = arrays[2 + count + number] = is_plain(target) ? Py_NewRef(target) : empty_like(arrays[2 + at]);
        if (!result || PyList_SetItem(results, at, result))
            return -1;
    }
    return run_template(template, arrays);
}

/* The inputs, needs and targets are lists. */
static PyObject *run_backward(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t Py_UNUSED(count))
{
    PyObject *prepared = args[0], *key = PyList_AsTuple(args[4]);
    PyObject *known = key ? Py_XNewRef(PyDict_GetItem(SLOT(Prepared, prepared, gradients), key)) : NULL;
    if (key && !known)
        known = PyObject_CallMethodOneArg(prepared, names.prepare_gradients, key);
    PyObject *results = known ? PyList_New(PyList_GET_SIZE(args[3])) : NULL;
    for (Py_ssize_t at = 0; results && at < PyList_GET_SIZE(results); at++)
        PyList_SET_ITEM(results, at, Py_NewRef(Py_None));
    const int ran = results ? run_gradients(known, args, results) : -1;
    if (ran <= 0)
        Py_XSETREF(results, ran ? NULL : Py_NewRef(Py_NotImplemented));
    Py_XDECREF(key);
    Py_XDECREF(known);
    return results;
}

static PyObject *values_of(PyObject *version)
{
    return Py_NewRef(SLOT(Version, version, values));
}

/* Takes a step, the gradients of its outputs, which inputs need one, and the leaves' targets. */
static PyObject *differentiate_prepared(PyObject *module, PyObject *const *args, Py_ssize_t Py_UNUSED(count))
{
    PyObject *step = args[0], *prepared = SLOT(Call, SLOT(Step, step, call), saved), *sources = SLOT(Step, step, sources);
    if (!IS(Prepared, prepared) || is_set(runtime.profiling, names.is_on))
        Py_RETURN_NOTIMPLEMENTED;
    const Py_ssize_t count = PySequence_Fast_GET_SIZE(sources);
    PyObject *inputs = PyList_New(count), *targets = PyList_New(count), *results = NULL;
    for (Py_ssize_t at = 0; inputs && targets && at < count; at++) {
        PyObject *source = PySequence_Fast_GET_ITEM(sources, at);
        PyObject *target = source == Py_None ? NULL : PyDict_GetItem(args[3], PyTuple_GET_ITEM(source, 0));
        PyList_SET_ITEM(inputs, at, values_of(PySequence_Fast_GET_ITEM(SLOT(Step, step, inputs), at)));
        PyList_SET_ITEM(targets, at, Py_NewRef(target ? target : Py_None));
    }
    if (inputs && targets) {
        PyObject *output = values_of(PySequence_Fast_GET_ITEM(SLOT(Step, step, outputs), 0));
        results = run_backward(module, (PyObject *[]){prepared, PyList_GET_ITEM(args[1], 0), output, inputs, args[2], targets}, 6);
        Py_DECREF(output);
    }
    Py_XDECREF(inputs);
    Py_XDECREF(targets);
    return results;
}
