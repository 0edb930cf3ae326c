/* The runtime's Python objects, whose slots are read and written in place. */
#include "../program.h"

#include <structmember.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#define EACH_OBJECT(X) \
    X(NDArray) X(NumpyNDArray) X(Step) X(Version) X(Call) X(Prepared) X(OMITTED) X(profiling) \
    X(cache) X(prepare) X(spelled) X(combine_as_operator) X(size_of)
#define EACH_SLOT(X) \
    X(NDArray, _values) X(NDArray, context) X(NDArray, shape) X(NDArray, entry) X(NDArray, buffer) \
    X(NDArray, offset) X(NDArray, _version) \
    X(Step, name) X(Step, kernel) X(Step, call) X(Step, sources) X(Step, inputs) X(Step, outputs) X(Step, freed) \
    X(Version, values) X(Version, is_copy) \
    X(Call, training) X(Call, random) X(Call, context) X(Call, saved) X(Call, accumulating) X(Call, blamed) \
    X(Prepared, shape) X(Prepared, forward) X(Prepared, saved) X(Prepared, random) X(Prepared, gradients)
#define EACH_NAME(X) X(recording) X(training) X(is_on) X(name) X(kernel) X(version) X(prepare_gradients)

#define OBJECT_FIELD(name) PyObject *name;
#define SLOT_FIELD(class, name) Py_ssize_t class##_##name;
static struct { EACH_OBJECT(OBJECT_FIELD) } runtime;
static struct { EACH_NAME(OBJECT_FIELD) } names;
static struct { EACH_SLOT(SLOT_FIELD) } offsets;
static PyArray_Descr *float32;

#define SLOT(class, object, name) (*(PyObject **)((char *)(object) + offsets.class##_##name))
#define FILL(class, object, name, value) (SLOT(class, object, name) = Py_NewRef(value))
#define IS(class, object) Py_IS_TYPE(object, (PyTypeObject *)runtime.class)
#define NEW(class) PyType_GenericAlloc((PyTypeObject *)runtime.class, 0)

static Py_ssize_t offset_of(PyObject *class, const char *name)
{
    PyObject *slot = PyObject_GetAttrString(class, name);
    Py_ssize_t offset = slot && Py_IS_TYPE(slot, &PyMemberDescr_Type) ? ((PyMemberDescrObject *)slot)->d_member->offset : 0;
    Py_XDECREF(slot);
    if (!offset)
        PyErr_Format(PyExc_TypeError, "%R has no slot '%s'", class, name);
    return offset;
}

static PyObject *connect_runtime(PyObject *Py_UNUSED(module), PyObject *source)
{
#define FIND_OBJECT(name) (runtime.name = PyObject_GetAttrString(source, #name)) &&
#define FIND_SLOT(class, name) (offsets.class##_##name = offset_of(runtime.class, #name)) &&
#define INTERN(name) (names.name = PyUnicode_InternFromString(#name)) &&
    bool is_found = EACH_OBJECT(FIND_OBJECT) EACH_SLOT(FIND_SLOT) EACH_NAME(INTERN) (float32 = PyArray_DescrFromType(NPY_FLOAT32));
    return is_found ? Py_NewRef(Py_None) : NULL;
}

/* An attribute that is a bool. A scope of None has neither of its own set. */
static bool is_set(PyObject *owner, PyObject *name)
{
    PyObject *flag = owner == Py_None ? NULL : PyObject_GetAttr(owner, name);
    Py_XDECREF(flag);
    return flag == Py_True;
}

static bool is_plain(PyObject *values)
{
    PyArrayObject *array = (PyArrayObject *)values;
    return values && PyArray_CheckExact(values) && PyArray_DESCR(array) == float32 && PyArray_IS_C_CONTIGUOUS(array);
}

/* The memory of a dense, contiguous float32 array on a CPU, and null for any other object. */
static PyObject *plain_values(PyObject *array)
{
    PyObject *values = IS(NDArray, array) || IS(NumpyNDArray, array) ? SLOT(NDArray, array, _values) : NULL;
    return is_plain(values) ? values : NULL;
}

static PyObject *empty(int rank, const npy_intp *lengths)
{
    return PyArray_NewFromDescr(&PyArray_Type, (PyArray_Descr *)Py_NewRef(float32), rank, lengths, NULL, NULL, 0, NULL);
}

static PyObject *empty_like(PyObject *values)
{
    return empty(PyArray_NDIM((PyArrayObject *)values), PyArray_DIMS((PyArrayObject *)values));
}

/* An uninitialized array, with the class and the context of another. */
static PyObject *new_result(PyObject *like, PyObject *shape)
{
    npy_intp lengths[NPY_MAXDIMS];
    const int rank = (int)PyTuple_GET_SIZE(shape);
    for (int axis = 0; axis < rank; axis++)
        lengths[axis] = PyLong_AsSsize_t(PyTuple_GET_ITEM(shape, axis));
    PyObject *values = PyErr_Occurred() ? NULL : empty(rank, lengths);
    PyObject *result = values ? PyType_GenericAlloc(Py_TYPE(like), 0) : NULL;
    if (result) {
        FILL(NDArray, result, _values, values);
        FILL(NDArray, result, context, SLOT(NDArray, like, context));
        FILL(NDArray, result, shape, shape);
        FILL(NDArray, result, entry, Py_None);
        FILL(NDArray, result, buffer, Py_None);
        FILL(NDArray, result, _version, Py_None);
        SLOT(NDArray, result, offset) = PyLong_FromLong(0);
    }
    Py_XDECREF(values);
    return result;
}

/* The low bits are those of `abi/sizes.py`: 1 for float32, and 8 for each axis. */
static PyObject *size_of_array(PyObject *Py_UNUSED(module), PyObject *array)
{
    PyArrayObject *values = (PyArrayObject *)plain_values(array);
    if (!values)
        return PyObject_CallOneArg(runtime.size_of, array);
    return PyLong_FromSsize_t((PyArray_NBYTES(values) & ~0x3FF) | (1 + 8 * PyArray_NDIM(values)));
}
