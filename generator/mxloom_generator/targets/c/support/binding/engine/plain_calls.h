/* Most calls have only numbers, text, objects and lists, which C converts many times faster than
   Python does. Anything else, and anything wrong, is left to the runtime's own decoder. */

enum { MOST_PLAIN_DEPTH = 4, MOST_PLAIN_ITEMS = 1024 };

/* From the runtime's module `entry`, which says what each is. */
static struct {
    PyObject *call_encoded, *call_decoded, *take_reply, *fail, *size_of;
    PyObject *shortcuts, *plain_class_ids, *running, *in_shortcuts, *OMITTED, *Anchor;
} entry;

static int meet_entry(void)
{
    PyObject *module = PyImport_ImportModule("mxloom_runtime.abi.entry");
#define FOUND(name) (entry.name = PyObject_GetAttrString(module, #name))
    int met = module && FOUND(call_encoded) && FOUND(call_decoded) && FOUND(take_reply) && FOUND(fail) &&
              FOUND(shortcuts) && FOUND(plain_class_ids) && FOUND(running) && FOUND(in_shortcuts) &&
              FOUND(size_of) && FOUND(OMITTED) && FOUND(Anchor);
    Py_XDECREF(module);
    return met;
}

static PyObject *encode_plainly(mxl_handle number)
{
    PyObject *handle = PyLong_FromUnsignedLongLong(number);
    Entry *found = entry_in(table.by_handle, handle);
    Py_XDECREF(handle);
    return found && !Py_IS_TYPE(found->target, (PyTypeObject *)entry.Anchor) ? Py_NewRef(found->target) : NULL;
}

static PyObject *decode_items_plainly(const mxl_value *items, int64_t count, int as_tuple, int depth);

static PyObject *decode_plainly(const mxl_value *value, int depth)
{
    switch (value->tag) {
    case MXL_DEFAULT:
        return Py_NewRef(entry.OMITTED);
    case MXL_NONE:
        return Py_NewRef(Py_None);
    case MXL_BOOL:
        return PyBool_FromLong(value->as.integer != 0);
    case MXL_INT:
        return PyLong_FromLongLong(value->as.integer);
    case MXL_FLOAT:
        return PyFloat_FromDouble(value->as.real);
    case MXL_STRING:
        return value->as.text && value->size >= 0 ? PyUnicode_DecodeUTF8(value->as.text, value->size, NULL)
                                                  : NULL;
    case MXL_LIST:
        return decode_items_plainly(value->as.items, value->size, value->detail == 1, depth + 1);
    case MXL_MAP:
        return value->size ? NULL : PyDict_New();
    case MXL_OBJECT:
        return encode_plainly(value->as.handle);
    }
    return NULL;
}

static PyObject *decode_items_plainly(const mxl_value *items, int64_t count, int as_tuple, int depth)
{
    if (depth > MOST_PLAIN_DEPTH || count < 0 || count > MOST_PLAIN_ITEMS || (count && !items))
        return NULL;
    PyObject *sequence = as_tuple ? PyTuple_New(count) : PyList_New(count);
    for (int64_t at = 0; sequence && at < count; at++)
        if (!(PySequence_Fast_ITEMS(sequence)[at] = decode_plainly(&items[at], depth)))
            Py_CLEAR(sequence);
    return sequence;
}

/* For none, or an instance of one of `plain_class_ids`. */
static int encode_plain(PyObject *answer, mxl_value *value, bool from_python)
{
    if (answer == Py_None)
        return value->tag = MXL_NONE, 1;
    PyObject *class_id = PyObject_GetItem(entry.plain_class_ids, (PyObject *)Py_TYPE(answer));
    if (!class_id)
        return 0;
    *value = (mxl_value){.tag = MXL_OBJECT, .detail = (int32_t)PyLong_AsLong(class_id)};
    Py_DECREF(class_id);
    /* Python's binding does not read the size. */
    PyObject *size = from_python ? PyLong_FromLong(0) : PyObject_CallOneArg(entry.size_of, answer);
    if (!size)
        return 0;
    value->size = PyLong_AsLongLong(size);
    PyErr_Clear();
    PyObject *handle = issue(NULL, answer);
    value->as.handle = handle ? PyLong_AsUnsignedLongLong(handle) : 0;
    Py_DECREF(size);
    Py_XDECREF(handle);
    return value->as.handle != 0;
}

static PyObject *report_exception(mxl_result *result, bool from_python)
{
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    if (traceback)
        PyException_SetTraceback(error, traceback);
    PyObject *delivered = PyObject_CallFunction(entry.fail, "ONi", error, PyLong_FromVoidPtr(result), from_python);
    Py_XDECREF(type);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
    return delivered;
}

/* A shortcut only reads, so it needs no lock while no other call runs. A new call waits for it. */
static PyObject *take_shortcut(PyObject *shortcut, PyObject *values)
{
    PyObject *thread = PyLong_FromUnsignedLong(PyThread_get_thread_ident()), *answer = NULL;
    if (thread && !PySet_Add(entry.in_shortcuts, thread)) {
        answer = PyObject_Vectorcall(shortcut, PySequence_Fast_ITEMS(values), (size_t)PyList_GET_SIZE(values), NULL);
        PySet_Discard(entry.in_shortcuts, thread);
    }
    Py_XDECREF(thread);
    return answer;
}

static PyObject *answer_plainly(const mxl_caller *caller, PyObject *key, PyObject *values, mxl_result *result)
{
    PyObject *shortcut = caller->scope || PyDict_GET_SIZE(entry.running) ? NULL : PyDict_GetItem(entry.shortcuts, key);
    if (shortcut) {
        PyObject *answer = take_shortcut(shortcut, values);
        if (answer != Py_NotImplemented)
            return answer;
        Py_DECREF(answer);
    }
    return PyObject_CallFunction(entry.call_decoded, "OOKyLN", key, values, (unsigned long long)caller->scope,
                                 caller->file, (long long)caller->line, PyLong_FromVoidPtr(result));
}

/* A result that is still to be encoded, or the status of one that has been delivered. */
static PyObject *answer_of(const mxl_caller *caller, const char *function, const mxl_value *args,
                           int64_t count, mxl_result *result)
{
    PyObject *values = decode_items_plainly(args, count, 0, 0);
    PyObject *key = values ? PyUnicode_FromString(function) : NULL;
    PyErr_Clear();
    PyObject *answer =
        key ? answer_plainly(caller, key, values, result)
            : PyObject_CallFunction(entry.call_encoded, "yNLKyLN", function, PyLong_FromVoidPtr((void *)args),
                                    (long long)count, (unsigned long long)caller->scope, caller->file,
                                    (long long)caller->line, PyLong_FromVoidPtr(result));
    Py_XDECREF(key);
    Py_XDECREF(values);
    return answer;
}

/* The caller holds the GIL. If it returns 0, an exception is set. */
static int32_t dispatch(const mxl_caller *caller, const char *function, const mxl_value *args,
                        int64_t count, mxl_result *result, bool from_python)
{
    static const mxl_caller nobody;
    PyObject *answer = answer_of(caller ? caller : &nobody, function, args, count, result);
    if (answer && !PyLong_Check(answer) && !encode_plain(answer, &result->value, from_python))
        Py_CLEAR(answer);
    if (!answer)
        answer = report_exception(result, from_python);
    int32_t status = !answer ? 0 : PyLong_Check(answer) ? (int32_t)PyLong_AsLong(answer) : MXL_OK;
    Py_XDECREF(answer);
    return status;
}
