/* What the parts of the Python module share. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <Python.h>

#include "kernel_call.h"

/* One call of a kernel. The words are the fields of its struct; those that are not given are zero. */
enum { MOST_WORDS = 46 };
typedef struct {
    Kernel *kernel;
    union {
        int64_t integer;
        double real;
        void *pointer;
    } words[MOST_WORDS];
} KernelCall;
_Static_assert(sizeof(void *) == 8, "every field of a kernel's arguments has 8 bytes");

typedef struct {
    PyObject_HEAD
    KernelCall *calls;
    Py_ssize_t count, capacity;
    PyObject *referenced; /* The arrays and programs that the calls point into. */
} Program;

/* Each of these returns false or -1 with an exception set. */
bool read_kernel(PyObject *number, KernelCall *call);
bool run_elementwise_call(KernelCall *call);
int add_eager_functions(PyObject *module);

#endif
