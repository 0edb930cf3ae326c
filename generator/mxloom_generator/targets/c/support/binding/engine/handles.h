/* The handle table: the objects that hosts hold. Handles are never reused. The GIL guards it. */
#include <structmember.h>

/* A handle is valid while its entry exists. Each reference that a host holds is a reference to the
   entry, which Python's collector treats as a root. The Python binding converts its references to
   ones that the collector can see, so it needs no finalizers, and cycles through the runtime are
   collected. */
typedef struct {
    PyObject_HEAD
    PyObject *target, *handle, *address;
    PyObject *wrapper; /* Python's binding keeps a weak reference here. */
    Py_ssize_t counts;
} Entry;

static struct {
    PyObject *by_handle, *by_address; /* They hold the addresses of entries, and no references. */
    PyObject *storage;                /* Objects that only keep a result's memory alive. */
    PyTypeObject *entry_type;
    mxl_handle last;
} table;

static Entry *entry_in(PyObject *index, PyObject *key)
{
    PyObject *found = key ? PyDict_GetItem(index, key) : NULL;
    return found ? PyLong_AsVoidPtr(found) : NULL;
}

static void free_entry(Entry *self)
{
    PyObject *type, *error, *traceback;
    PyObject_GC_UnTrack(self);
    PyErr_Fetch(&type, &error, &traceback);
    if (self->handle && self->address && !PyDict_DelItem(table.by_handle, self->handle))
        PyDict_DelItem(table.by_address, self->address);
    PyErr_Restore(type, error, traceback);
    Py_XDECREF(self->handle);
    Py_XDECREF(self->address);
    Py_XDECREF(self->wrapper);
    Py_XDECREF(self->target);
    PyObject_GC_Del(self);
    Py_DECREF(table.entry_type);
}

static int traverse_entry(Entry *self, visitproc visit, void *arg)
{
    Py_VISIT(self->target);
    return 0;
}

static Entry *new_entry(PyObject *target, PyObject *address)
{
    Entry *self = (Entry *)PyType_GenericAlloc(table.entry_type, 0);
    if (!self)
        return NULL;
    self->target = Py_NewRef(target);
    /* Allocating may have run the collector, and with it other threads. */
    Entry *known = entry_in(table.by_address, address);
    if (known) {
        Py_INCREF(known);
        Py_DECREF(self);
        return known;
    }
    self->address = Py_NewRef(address);
    self->wrapper = Py_NewRef(Py_None);
    self->handle = PyLong_FromUnsignedLongLong(++table.last);
    PyObject *place = self->handle ? PyLong_FromVoidPtr(self) : NULL;
    if (!place || PyDict_SetItem(table.by_handle, self->handle, place) ||
        PyDict_SetItem(table.by_address, address, place))
        Py_CLEAR(self);
    Py_XDECREF(place);
    return self;
}

/* Returns a new reference. */
static Entry *entry_for(PyObject *target)
{
    PyObject *address = PyLong_FromVoidPtr(target);
    Entry *self = entry_in(table.by_address, address);
    Py_XINCREF(self);
    if (address && !self)
        self = new_entry(target, address);
    Py_XDECREF(address);
    return self;
}

/* Returns a new reference to the object's handle. */
static PyObject *issue(PyObject *Py_UNUSED(module), PyObject *target)
{
    Entry *self = entry_for(target);
    if (!self)
        return NULL;
    self->counts++;
    return Py_NewRef(self->handle);
}

/* Converts one reference to a handle into a Python reference to its entry. */
static PyObject *own(PyObject *Py_UNUSED(module), PyObject *handle)
{
    Entry *self = entry_in(table.by_handle, handle);
    if (!self || !self->counts)
        return PyErr_Format(PyExc_ValueError, "handle %R has no count to take over", handle);
    self->counts--;
    return (PyObject *)self;
}

static PyObject *find(PyObject *Py_UNUSED(module), PyObject *handle)
{
    Entry *self = entry_in(table.by_handle, handle);
    return Py_NewRef(self ? self->target : Py_None);
}

static PyObject *count_of(PyObject *Py_UNUSED(module), PyObject *handle)
{
    Entry *self = entry_in(table.by_handle, handle);
    return PyLong_FromSsize_t(self ? Py_REFCNT(self) : 0);
}

static PyObject *keep(PyObject *Py_UNUSED(module), PyObject *memory)
{
    PyObject *handle = PyLong_FromUnsignedLongLong(++table.last);
    if (handle && PyDict_SetItem(table.storage, handle, memory))
        Py_CLEAR(handle);
    return handle;
}

/* Releases one reference. A stale handle is ignored, and if memory runs out the object leaks. */
static void give_back(mxl_handle number)
{
    PyObject *handle = PyLong_FromUnsignedLongLong(number);
    Entry *self = entry_in(table.by_handle, handle);
    if (self && self->counts) {
        self->counts--;
        Py_DECREF(self);
    } else if (handle && PyDict_Contains(table.storage, handle)) {
        PyDict_DelItem(table.storage, handle);
    }
    PyErr_Clear();
    Py_XDECREF(handle);
}

static PyObject *release(PyObject *Py_UNUSED(module), PyObject *handle)
{
    give_back(PyLong_AsUnsignedLongLong(handle));
    Py_RETURN_NONE;
}

static void give_back_released(void)
{
    enum { BATCH = 256 };
    mxl_handle released[BATCH];
    for (int64_t count = BATCH; count == BATCH;) {
        count = core->take_released(released, BATCH);
        for (int64_t at = 0; at < count; at++)
            give_back(released[at]);
    }
}

static PyObject *drain(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    give_back_released();
    Py_RETURN_NONE;
}

/* Gives the runtime's module `handles` its functions. */
static int share_table(void)
{
    static PyMethodDef functions[] = {
        {"issue", issue, METH_O, NULL},       {"own", own, METH_O, NULL},
        {"find", find, METH_O, NULL},         {"count_of", count_of, METH_O, NULL},
        {"keep", keep, METH_O, NULL},         {"release", release, METH_O, NULL},
        {"drain", drain, METH_NOARGS, NULL},  {0}};
    static PyMemberDef members[] = {
        {"wrapper", T_OBJECT, offsetof(Entry, wrapper), 0, NULL},
        {"handle", T_OBJECT_EX, offsetof(Entry, handle), READONLY, NULL},
        {0}};
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, free_entry}, {Py_tp_traverse, traverse_entry}, {Py_tp_members, members}, {0}};
    static PyType_Spec spec = {"mxloom_runtime.abi.handles.Entry", sizeof(Entry), 0,
                               Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    PyObject *module = PyImport_ImportModule("mxloom_runtime.abi.handles");
    int shared = module && (table.by_address = PyDict_New()) &&
                 (table.storage = PyObject_GetAttrString(module, "storage")) &&
                 (table.by_handle = PyObject_GetAttrString(module, "live")) &&
                 (table.entry_type = (PyTypeObject *)PyType_FromSpec(&spec)) &&
                 !PyModule_AddFunctions(module, functions);
    Py_XDECREF(module);
    return shared;
}
