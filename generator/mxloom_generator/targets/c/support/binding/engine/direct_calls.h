/* Python's binding shares this interpreter, so its plain arguments and results need no tagged
   values in between. What is not plain goes through mxl_call, and means the same there. */

/* The items of the tuple that a direct caller is bound to. */
enum { WRAPPER_CLASS, REQUIRED_MARK, WRAP, FINISH, BINDING_PARTS };

static PyObject *handle_entry_name;

typedef PyObject *Conversion(PyObject *binding, PyObject *value, int depth);

static bool is_plain_scalar(PyObject *value)
{
    int overflow = 0;
    if (PyLong_CheckExact(value))
        return PyLong_AsLongLongAndOverflow(value, &overflow), !overflow;
    if (PyUnicode_CheckExact(value) && !PyUnicode_IS_ASCII(value))
        return PyUnicode_AsUTF8(value) ? true : (PyErr_Clear(), false);
    return value == Py_None || PyUnicode_CheckExact(value) || PyFloat_CheckExact(value) || PyBool_Check(value);
}

/* Like each conversion, it returns null with no exception set for a value that is not plain. */
static PyObject *convert_items(Conversion *convert, PyObject *binding, PyObject *items, bool as_tuple, int depth)
{
    Py_ssize_t count = Py_SIZE(items);
    if (depth > MOST_PLAIN_DEPTH)
        return NULL;
    PyObject *converted = as_tuple ? PyTuple_New(count) : PyList_New(count);
    /* A conversion can run Python code, and another thread can then change the list. */
    for (Py_ssize_t at = 0; converted && at < count; at++) {
        PyObject *item = Py_SIZE(items) == count ? Py_NewRef(PySequence_Fast_GET_ITEM(items, at)) : NULL;
        if (!item || !(PySequence_Fast_ITEMS(converted)[at] = convert(binding, item, depth)))
            Py_CLEAR(converted);
        Py_XDECREF(item);
    }
    return converted;
}

/* A new reference. A wrapper that is disposed of, or not yet constructed, has none. */
static Entry *entry_of(PyObject *wrapper)
{
    PyObject *found = PyObject_GetAttr(wrapper, handle_entry_name);
    if (found && !Py_IS_TYPE(found, table.entry_type))
        Py_CLEAR(found);
    return (Entry *)found;
}

static PyObject *argument_for_runtime(PyObject *binding, PyObject *value, int depth)
{
    if (is_plain_scalar(value))
        return Py_NewRef(value);
    if (PyObject_TypeCheck(value, (PyTypeObject *)PyTuple_GET_ITEM(binding, WRAPPER_CLASS))) {
        Entry *held = entry_of(value);
        PyObject *target = held ? plain_target(held) : NULL;
        Py_XDECREF(held);
        return target;
    }
    if (PyTuple_CheckExact(value) || PyList_CheckExact(value))
        return convert_items(argument_for_runtime, binding, value, PyTuple_CheckExact(value), depth + 1);
    if (PyDict_CheckExact(value))
        return PyDict_GET_SIZE(value) ? NULL : PyDict_New();
    return value == PyTuple_GET_ITEM(binding, REQUIRED_MARK) ? Py_NewRef(entry.OMITTED) : NULL;
}

static PyObject *result_for_binding(PyObject *binding, PyObject *value, int depth)
{
    if (is_plain_scalar(value))
        return Py_NewRef(value);
    if (PyTuple_CheckExact(value) || PyList_CheckExact(value))
        return convert_items(result_for_binding, binding, value, PyTuple_CheckExact(value), depth + 1);
    PyObject *class_id = PyDict_GetItem(entry.plain_class_ids, (PyObject *)Py_TYPE(value));
    if (!class_id) {
        PyObject *copy = PyObject_CallOneArg(entry.copy_of_array, value);
        if (copy == Py_None)
            Py_CLEAR(copy);
        return copy;
    }
    Entry *held = entry_for(value);
    PyObject *arguments[] = {(PyObject *)held, class_id};
    PyObject *wrapper = held ? PyObject_Vectorcall(PyTuple_GET_ITEM(binding, WRAP), arguments, 2, NULL) : NULL;
    Py_XDECREF(held);
    return wrapper;
}

/* Has the binding decode an answer that is not plain, or raise the exception that is set. */
static PyObject *finish_through_abi(PyObject *binding, PyObject *answer)
{
    mxl_result result = {0};
    bool worked = set_working(true);
    int32_t status = conclude(answer, &result, true);
    set_working(worked);
    PyObject *bytes = status ? PyBytes_FromStringAndSize((char *)&result, sizeof result) : NULL;
    return bytes ? PyObject_CallFunction(PyTuple_GET_ITEM(binding, FINISH), "iN", (int)status, bytes) : NULL;
}

/* Takes the scope's wrapper or None, the function's key, and a tuple of arguments. */
static PyObject *call_directly(PyObject *binding, PyObject *const *args, Py_ssize_t count)
{
    if (count != 3 || !PyUnicode_CheckExact(args[1]) || !PyTuple_Check(args[2]))
        return PyErr_Format(PyExc_TypeError, "expected a scope, a key and a tuple");
    Entry *scope = args[0] == Py_None ? NULL : entry_of(args[0]);
    bool has_scope = scope || args[0] == Py_None;
    PyObject *values = has_scope ? convert_items(argument_for_runtime, binding, args[2], false, 0) : NULL;
    if (!values) {
        Py_XDECREF(scope);
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_NotImplemented);
    }
    bool worked = set_working(true);
    give_back_released();
    mxl_caller caller = {.scope = scope ? scope->handle : 0};
    PyObject *answer = answer_plainly(&caller, args[1], values);
    Py_DECREF(values);
    Py_XDECREF(scope);
    set_working(worked);
    /* The binding's code runs with the thread idle, since it may wait for one that forks. */
    PyObject *result = answer ? result_for_binding(binding, answer, 0) : NULL;
    if (result || (answer && PyErr_Occurred())) {
        Py_DECREF(answer);
        return result && !forget_dead_values() ? (Py_DECREF(result), NULL) : result;
    }
    return finish_through_abi(binding, answer);
}

static PyObject *direct_caller(PyObject *Py_UNUSED(module), PyObject *binding)
{
    static PyMethodDef method = {"call", (PyCFunction)(void (*)(void))call_directly, METH_FASTCALL, NULL};
    if (PyTuple_GET_SIZE(binding) != BINDING_PARTS || !PyType_Check(PyTuple_GET_ITEM(binding, WRAPPER_CLASS)))
        return PyErr_Format(PyExc_TypeError, "expected a class, a mark and two functions");
    return PyCFunction_New(&method, binding);
}

static int share_direct_calls(void)
{
    static PyMethodDef functions[] = {{"direct_caller", direct_caller, METH_VARARGS, NULL}, {0}};
    PyObject *module = PyImport_ImportModule("mxloom_runtime.abi.native");
    int shared = module && (handle_entry_name = PyUnicode_InternFromString("_handle_entry")) &&
                 !PyModule_AddFunctions(module, functions);
    Py_XDECREF(module);
    return shared;
}
