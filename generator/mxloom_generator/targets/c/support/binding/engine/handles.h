/* The handle table: the objects that hosts hold. Handles are never reused. The GIL guards it. */
#include <structmember.h>

/* A handle is valid while its entry exists. Each reference that a host holds is a reference to the
   entry, which Python's collector treats as a root. The Python binding converts its references to
   ones that the collector can see, so it needs no finalizers, and cycles through the runtime are
   collected. */
enum { BY_HANDLE, BY_TARGET, INDEXES };
typedef struct Entry {
    PyObject_HEAD
    PyObject *target;
    PyObject *wrapper; /* Python's binding keeps a weak reference here. */
    mxl_handle handle;
    Py_ssize_t counts;
    struct Entry *next[INDEXES];
} Entry;

/* Two hash tables with chaining, which hold no references. Dicts would need an int for each key. */
enum { FEWEST_BUCKET_BITS = 8 };
static struct {
    Entry *(*buckets)[INDEXES];
    int bucket_bits;
    size_t entries;
    PyObject *storage; /* Objects that only keep a result's memory alive. */
    PyTypeObject *entry_type;
    mxl_handle last;
} table;

static uint64_t key_of(const Entry *self, int index)
{
    return index == BY_HANDLE ? self->handle : (uintptr_t)self->target;
}

/* The link to the key's entry, or the null one at the end of its chain. The hash is Fibonacci's. */
static Entry **link_to(uint64_t key, int index)
{
    Entry **link = &table.buckets[key * 0x9E3779B97F4A7C15u >> (64 - table.bucket_bits)][index];
    while (*link && key_of(*link, index) != key)
        link = &(*link)->next[index];
    return link;
}

static Entry *entry_of_handle(mxl_handle handle)
{
    return *link_to(handle, BY_HANDLE);
}

static void insert(Entry *self)
{
    for (int index = 0; index < INDEXES; index++)
        self->next[index] = NULL, *link_to(key_of(self, index), index) = self;
}

/* If memory runs out, the table stays as it is. */
static void rehash(int bucket_bits)
{
    Entry *(*old)[INDEXES] = table.buckets, *(*buckets)[INDEXES] = calloc((size_t)1 << bucket_bits, sizeof *old);
    const size_t old_count = old ? (size_t)1 << table.bucket_bits : 0;
    if (!buckets)
        return;
    table.buckets = buckets, table.bucket_bits = bucket_bits;
    for (size_t at = 0; at < old_count; at++)
        for (Entry *each = old[at][BY_HANDLE], *next; each; each = next)
            next = each->next[BY_HANDLE], insert(each);
    free(old);
}

static void free_entry(Entry *self)
{
    PyObject_GC_UnTrack(self);
    for (int index = 0; self->handle && index < INDEXES; index++)
        *link_to(key_of(self, index), index) = self->next[index];
    table.entries -= self->handle != 0;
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

/* Returns a new reference. */
static Entry *entry_for(PyObject *target)
{
    Entry *known = *link_to((uintptr_t)target, BY_TARGET);
    Entry *self = known ? NULL : (Entry *)PyType_GenericAlloc(table.entry_type, 0);
    /* Allocating may have run the collector, and with it other threads. */
    if (!self || (known = *link_to((uintptr_t)target, BY_TARGET))) {
        Py_XINCREF(known);
        Py_XDECREF(self);
        return known;
    }
    self->target = Py_NewRef(target), self->wrapper = Py_NewRef(Py_None), self->handle = ++table.last;
    insert(self);
    if (++table.entries >> table.bucket_bits)
        rehash(table.bucket_bits + 1);
    return self;
}

/* Returns a new reference to the object's handle, or 0 with an exception set. */
static mxl_handle issue_handle(PyObject *target)
{
    Entry *self = entry_for(target);
    return self ? (self->counts++, self->handle) : 0;
}

static PyObject *issue(PyObject *Py_UNUSED(module), PyObject *target)
{
    mxl_handle handle = issue_handle(target);
    return handle ? PyLong_FromUnsignedLongLong(handle) : NULL;
}

static Entry *entry_of_int(PyObject *handle)
{
    mxl_handle number = PyLong_AsUnsignedLongLong(handle);
    PyErr_Clear();
    return entry_of_handle(number);
}

/* Converts one reference to a handle into a Python reference to its entry. */
static PyObject *own(PyObject *Py_UNUSED(module), PyObject *handle)
{
    Entry *self = entry_of_int(handle);
    if (!self || !self->counts)
        return PyErr_Format(PyExc_ValueError, "handle %R has no count to take over", handle);
    self->counts--;
    return (PyObject *)self;
}

static PyObject *find(PyObject *Py_UNUSED(module), PyObject *handle)
{
    Entry *self = entry_of_int(handle);
    return Py_NewRef(self ? self->target : Py_None);
}

static PyObject *count_of(PyObject *Py_UNUSED(module), PyObject *handle)
{
    Entry *self = entry_of_int(handle);
    return PyLong_FromSsize_t(self ? Py_REFCNT(self) : 0);
}

/* Neither making an int nor appending it runs the collector, so the table stays as it is. */
static PyObject *live(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    PyObject *handles = PyList_New(0);
    for (size_t at = 0; at < (size_t)1 << table.bucket_bits; at++)
        for (Entry *each = table.buckets[at][BY_HANDLE]; handles && each; each = each->next[BY_HANDLE]) {
            PyObject *handle = PyLong_FromUnsignedLongLong(each->handle);
            if (!handle || PyList_Append(handles, handle))
                Py_CLEAR(handles);
            Py_XDECREF(handle);
        }
    return handles;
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
    Entry *self = entry_of_handle(number);
    if (self && self->counts) {
        self->counts--;
        Py_DECREF(self);
        return;
    }
    PyObject *handle = PyLong_FromUnsignedLongLong(number);
    if (handle && PyDict_Contains(table.storage, handle))
        PyDict_DelItem(table.storage, handle);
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
        {"drain", drain, METH_NOARGS, NULL},  {"live", live, METH_NOARGS, NULL},
        {0}};
    static PyMemberDef members[] = {
        {"wrapper", T_OBJECT, offsetof(Entry, wrapper), 0, NULL},
        {"handle", T_ULONGLONG, offsetof(Entry, handle), READONLY, NULL},
        {0}};
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, free_entry}, {Py_tp_traverse, traverse_entry}, {Py_tp_members, members}, {0}};
    static PyType_Spec spec = {"mxloom_runtime.abi.handles.Entry", sizeof(Entry), 0,
                               Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    PyObject *module = PyImport_ImportModule("mxloom_runtime.abi.handles");
    rehash(FEWEST_BUCKET_BITS);
    int shared = module && (table.buckets || PyErr_NoMemory()) &&
                 (table.storage = PyObject_GetAttrString(module, "storage")) &&
                 (table.entry_type = (PyTypeObject *)PyType_FromSpec(&spec)) &&
                 !PyModule_AddFunctions(module, functions);
    Py_XDECREF(module);
    return shared;
}
