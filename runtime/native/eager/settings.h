/* Cache keys for an operator's settings. A tuple of them would not do, since 1, 1.0 and True compare
   equal, as do 0.0 and -0.0. */

enum { MOST_KEY_BYTES = 1024 };
typedef struct {
    size_t size;
    char bytes[MOST_KEY_BYTES];
} Key;

static bool extend(Key *key, const void *bytes, size_t size)
{
    if (size > MOST_KEY_BYTES - key->size)
        return false;
    memcpy(key->bytes + key->size, bytes, size);
    key->size += size;
    return true;
}

static bool extend_tagged(Key *key, char tag, int64_t number)
{
    return extend(key, &tag, 1) && extend(key, &number, sizeof number);
}

/* False for a value that is not plain, and once the key is full, which also limits the depth. */
static bool extend_with(Key *key, PyObject *value)
{
    int overflow = 0;
    if (value == Py_None || value == runtime.OMITTED || PyBool_Check(value))
        return extend(key, value == Py_None ? "n" : value == Py_True ? "t" : value == Py_False ? "f" : "o", 1);
    if (PyLong_CheckExact(value))
        return extend_tagged(key, 'i', PyLong_AsLongLongAndOverflow(value, &overflow)) && !overflow;
    if (PyFloat_CheckExact(value))
        return extend(key, "d", 1) && extend(key, &(double){PyFloat_AS_DOUBLE(value)}, sizeof(double));
    if (PyUnicode_CheckExact(value) && PyUnicode_IS_ASCII(value))
        return extend_tagged(key, 's', PyUnicode_GET_LENGTH(value)) &&
               extend(key, PyUnicode_DATA(value), (size_t)PyUnicode_GET_LENGTH(value));
    if (PyDict_CheckExact(value)) {
        bool is_plain = extend_tagged(key, '{', PyDict_GET_SIZE(value));
        PyObject *name, *item;
        for (Py_ssize_t at = 0; is_plain && PyDict_Next(value, &at, &name, &item);)
            is_plain = extend_with(key, name) && extend_with(key, item);
        return is_plain;
    }
    bool is_plain = (PyTuple_CheckExact(value) || PyList_CheckExact(value)) &&
                    extend_tagged(key, PyTuple_CheckExact(value) ? '(' : '[', Py_SIZE(value));
    for (Py_ssize_t at = 0; is_plain && at < Py_SIZE(value); at++)
        is_plain = extend_with(key, PySequence_Fast_GET_ITEM(value, at));
    return is_plain;
}

static PyObject *key_of(PyObject *const *values, Py_ssize_t count, int64_t prefix)
{
    Key key;
    key.size = 0;
    bool is_plain = extend(&key, &prefix, sizeof prefix);
    for (Py_ssize_t at = 0; is_plain && at < count; at++)
        is_plain = extend_with(&key, values[at]);
    return is_plain ? PyBytes_FromStringAndSize(key.bytes, (Py_ssize_t)key.size) : Py_NewRef(Py_None);
}

static PyObject *settings_key(PyObject *Py_UNUSED(module), PyObject *value)
{
    return key_of(&value, 1, 0);
}
