/* `NDArray.combine`: an array with another, or with a number on either side. */

/* The items of `fast_arithmetic.Spelled`. */
enum { ARRAYS_KERNEL, SCALAR_KERNEL, REFLECTED_KERNEL, SAME_SHAPE_OPERATION, BROADCASTING_OPERATION };

/* A number needs no operation of its own here, so a loop may use a new one each time. */
static PyObject *run_formula(PyObject *kernel, PyObject *array, PyObject *other)
{
    PyArrayObject *values = (PyArrayObject *)SLOT(NDArray, array, _values), *second = (PyArrayObject *)plain_values(other);
    if (kernel == Py_None || !PyArray_SIZE(values) || is_set(runtime.profiling, names.is_on))
        Py_RETURN_NOTIMPLEMENTED;
    double setting = second ? 0 : PyFloat_AsDouble(other);
    PyObject *result = PyErr_Occurred() ? NULL : new_result(array, SLOT(NDArray, array, shape));
    if (!result)
        return NULL;
    KernelCall call = {.words = {{PyArray_SIZE(values)}, {.pointer = second ? NULL : &setting},
                                 {.pointer = PyArray_DATA((PyArrayObject *)SLOT(NDArray, result, _values))},
                                 {.pointer = PyArray_DATA(values)}, {.pointer = second ? PyArray_DATA(second) : NULL}}};
    if (!read_kernel(kernel, &call) || !run_elementwise_call(&call))
        Py_CLEAR(result);
    return result;
}

static PyObject *combine_spelled(PyObject *spelled, PyObject *const *args, bool is_reflected)
{
    PyObject *scope = args[0], *array = args[1], *other = args[3];
    const bool records = is_set(scope, names.recording);
    if (PyFloat_CheckExact(other) || PyLong_CheckExact(other))
        return records && live_entry(array) != Py_None
                   ? PyObject_CallFunctionObjArgs(runtime.combine_as_operator, scope, args[2], is_reflected ? other : array,
                                                  is_reflected ? array : other, NULL)
                   : run_formula(PyTuple_GET_ITEM(spelled, SCALAR_KERNEL + is_reflected), array, other);
    if (is_reflected || !Py_IS_TYPE(other, Py_TYPE(array)) || !plain_values(other))
        Py_RETURN_NOTIMPLEMENTED;
    const bool is_same = PyArray_SAMESHAPE((PyArrayObject *)plain_values(array), (PyArrayObject *)plain_values(other));
    if (is_same && !records)
        return run_formula(PyTuple_GET_ITEM(spelled, ARRAYS_KERNEL), array, other);
    PyObject *operation = PyTuple_GET_ITEM(spelled, is_same ? SAME_SHAPE_OPERATION : BROADCASTING_OPERATION);
    return run_forward(scope, operation, (PyObject *[]){array, other}, 2);
}

static PyObject *combine(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    PyObject *reflected = count == 5 && args[4] != runtime.OMITTED ? args[4] : Py_False;
    if (count < 4 || count > 5 || !plain_values(args[1]) || !PyUnicode_CheckExact(args[2]) || !PyBool_Check(reflected))
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *spelled = PyObject_CallOneArg(runtime.spelled, args[2]);
    PyObject *result = spelled == Py_None ? Py_NewRef(Py_NotImplemented)
                       : spelled          ? combine_spelled(spelled, args, reflected == Py_True)
                                          : NULL;
    Py_XDECREF(spelled);
    return result;
}
