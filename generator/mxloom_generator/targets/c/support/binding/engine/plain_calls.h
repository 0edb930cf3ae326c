/* Most calls have only numbers, text, objects and lists, which C converts many times faster than
   Python does. Anything else, and anything wrong, is left to the runtime's own decoder. */

enum { MOST_PLAIN_DEPTH = 4, MOST_PLAIN_ITEMS = 1024, MOST_SHORTCUT_VALUES = 32 };

/* From the runtime's module `entry`, which says what each is. */
static struct {
    PyObject *answer_encoded, *answer_decoded, *deliver, *fail, *take_reply, *size_of, *copy_of_array;
    PyObject *shortcuts, *sizers, *plain_class_ids, *running, *in_shortcuts, *dead, *forget_dead_values;
    PyObject *OMITTED, *Anchor, *intercept_name;
} entry;

static int meet_entry(void)
{
    PyObject *module = PyImport_ImportModule("mxloom_runtime.abi.entry");
#define FOUND(name) (entry.name = PyObject_GetAttrString(module, #name))
    int met = module && FOUND(answer_encoded) && FOUND(answer_decoded) && FOUND(deliver) && FOUND(fail) &&
              FOUND(take_reply) && FOUND(size_of) && FOUND(copy_of_array) && FOUND(shortcuts) && FOUND(sizers) &&
              FOUND(plain_class_ids) && FOUND(running) && FOUND(in_shortcuts) && FOUND(dead) &&
              FOUND(forget_dead_values) && FOUND(OMITTED) && FOUND(Anchor) &&
              (entry.intercept_name = PyUnicode_InternFromString("intercept"));
    Py_XDECREF(module);
    return met;
}

/* The object, unless it stands for an instance of a host's subclass. */
static PyObject *plain_target(const Entry *held)
{
    return Py_IS_TYPE(held->target, (PyTypeObject *)entry.Anchor) ? NULL : Py_NewRef(held->target);
}

static PyObject *resolve_plainly(mxl_handle number)
{
    Entry *found = entry_of_handle(number);
    return found ? plain_target(found) : NULL;
}

/* Keys and the names of choices recur, so the last short ones are kept, with the hashes in them. */
static PyObject *decode_text(const char *text, Py_ssize_t size)
{
    enum { RECENT = 256, LONGEST = 48 };
    static PyObject *recent[RECENT];
    if (!size || size > LONGEST)
        return PyUnicode_DecodeUTF8(text, size, NULL);
    PyObject **known = &recent[(size_t)(31 * size + 7 * text[size / 2] + text[size - 1]) % RECENT];
    if (*known && PyUnicode_GET_LENGTH(*known) == size && !memcmp(PyUnicode_DATA(*known), text, (size_t)size))
        return Py_NewRef(*known);
    PyObject *decoded = PyUnicode_DecodeUTF8(text, size, NULL);
    if (decoded && PyUnicode_IS_ASCII(decoded))
        Py_XSETREF(*known, Py_NewRef(decoded));
    return decoded;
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
        return value->as.text && value->size >= 0 ? decode_text(value->as.text, value->size) : NULL;
    case MXL_LIST:
        return decode_items_plainly(value->as.items, value->size, value->detail == 1, depth + 1);
    case MXL_MAP:
        return value->size ? NULL : PyDict_New();
    case MXL_OBJECT:
        return resolve_plainly(value->as.handle);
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

static bool encode_scalar(PyObject *answer, mxl_value *value)
{
    int overflow = 0;
    if (answer == Py_None)
        *value = (mxl_value){.tag = MXL_NONE};
    else if (PyFloat_CheckExact(answer))
        *value = (mxl_value){.tag = MXL_FLOAT, .as.real = PyFloat_AS_DOUBLE(answer)};
    else if (PyLong_CheckExact(answer) || PyBool_Check(answer))
        *value = (mxl_value){.tag = PyBool_Check(answer) ? MXL_BOOL : MXL_INT,
                             .as.integer = PyLong_AsLongLongAndOverflow(answer, &overflow)};
    else
        return false;
    return !overflow;
}

static bool encode_object(PyObject *answer, PyObject *class_id, mxl_value *value)
{
    *value = (mxl_value){.tag = MXL_OBJECT, .detail = (int32_t)PyLong_AsLong(class_id)};
    PyObject *sizer = PyDict_GetItem(entry.sizers, (PyObject *)Py_TYPE(answer));
    PyObject *size = PyObject_CallOneArg(sizer ? sizer : entry.size_of, answer);
    if (!size)
        return false;
    value->size = PyLong_AsLongLong(size);
    PyErr_Clear();
    Py_DECREF(size);
    return (value->as.handle = issue_handle(answer)) != 0;
}

/* If it fails, an exception is set. */
static bool deliver(PyObject *answer, mxl_result *result)
{
    if (encode_scalar(answer, &result->value))
        return true;
    PyObject *class_id = PyDict_GetItem(entry.plain_class_ids, (PyObject *)Py_TYPE(answer));
    if (class_id)
        return encode_object(answer, class_id, &result->value);
    PyObject *done = PyObject_CallFunction(entry.deliver, "ON", answer, PyLong_FromVoidPtr(result));
    Py_XDECREF(done);
    return done != NULL;
}

static bool report_exception(mxl_result *result, bool from_python)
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
    Py_XDECREF(delivered);
    return delivered != NULL;
}

/* A new reference to the scope, or to None. It is null for one that must see each call. */
static PyObject *plain_scope(mxl_handle handle)
{
    if (!handle)
        return Py_NewRef(Py_None);
    PyObject *scope = resolve_plainly(handle);
    PyObject *intercept = scope ? PyObject_GetAttr(scope, entry.intercept_name) : NULL;
    if (intercept != Py_None) {
        Py_CLEAR(scope);
        PyErr_Clear();
    }
    Py_XDECREF(intercept);
    return scope;
}

/* A shortcut only reads, so it needs no lock while no other call runs. A new call waits for it. */
static PyObject *take_shortcut(PyObject *shortcut, mxl_handle scope, PyObject *values)
{
    Py_ssize_t count = PyList_GET_SIZE(values);
    PyObject *arguments[1 + MOST_SHORTCUT_VALUES];
    if (count > MOST_SHORTCUT_VALUES || !(arguments[0] = plain_scope(scope)))
        return Py_NewRef(Py_NotImplemented);
    for (Py_ssize_t at = 0; at < count; at++)
        arguments[1 + at] = PyList_GET_ITEM(values, at);
    PyObject *thread = PyLong_FromUnsignedLong(PyThread_get_thread_ident()), *answer = NULL;
    if (thread && !PySet_Add(entry.in_shortcuts, thread)) {
        answer = PyObject_Vectorcall(shortcut, arguments, (size_t)(1 + count), NULL);
        PySet_Discard(entry.in_shortcuts, thread);
    }
    Py_XDECREF(thread);
    Py_DECREF(arguments[0]);
    return answer;
}

static PyObject *answer_plainly(const mxl_caller *caller, PyObject *key, PyObject *values)
{
    PyObject *shortcut = PyDict_GET_SIZE(entry.running) ? NULL : Py_XNewRef(PyDict_GetItem(entry.shortcuts, key));
    if (shortcut) {
        PyObject *answer = take_shortcut(shortcut, caller->scope, values);
        Py_DECREF(shortcut);
        if (answer != Py_NotImplemented)
            return answer;
        Py_DECREF(answer);
    }
    return PyObject_CallFunction(entry.answer_decoded, "OOKyL", key, values, (unsigned long long)caller->scope,
                                 caller->file, (long long)caller->line);
}

static PyObject *answer_of(const mxl_caller *caller, const char *function, const mxl_value *args, int64_t count)
{
    PyObject *values = decode_items_plainly(args, count, 0, 0);
    PyObject *key = values ? decode_text(function, (Py_ssize_t)strlen(function)) : NULL;
    PyErr_Clear();
    PyObject *answer =
        key ? answer_plainly(caller, key, values)
            : PyObject_CallFunction(entry.answer_encoded, "yNLKyL", function, PyLong_FromVoidPtr((void *)args),
                                    (long long)count, (unsigned long long)caller->scope, caller->file,
                                    (long long)caller->line);
    Py_XDECREF(key);
    Py_XDECREF(values);
    return answer;
}

/* If it fails, an exception is set. */
static bool forget_dead_values(void)
{
    if (!PyObject_Size(entry.dead))
        return true;
    PyObject *done = PyObject_CallNoArgs(entry.forget_dead_values);
    Py_XDECREF(done);
    return done != NULL;
}

/* Takes over the answer and delivers it, or else the exception that is set. Returns the status, or
   0 with an exception set. */
static int32_t conclude(PyObject *answer, mxl_result *result, bool from_python)
{
    int32_t status = answer && deliver(answer, result) ? MXL_OK : report_exception(result, from_python) ? MXL_ERROR : 0;
    Py_XDECREF(answer);
    return status && forget_dead_values() ? status : 0;
}

/* The caller holds the GIL. */
static int32_t dispatch(const mxl_caller *caller, const char *function, const mxl_value *args,
                        int64_t count, mxl_result *result, bool from_python)
{
    static const mxl_caller nobody;
    return conclude(answer_of(caller ? caller : &nobody, function, args, count), result, from_python);
}
