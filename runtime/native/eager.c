/* The fast path of eager calls on float32 arrays. Python prepares what a call needs, once, and these
   functions repeat it. Their arguments are unchecked: for anything unusual or wrong they return
   NotImplemented, and Python takes the general path. */
#include "eager/objects.h"
#include "eager/settings.h"
#include "eager/templates.h"
#include "eager/tape.h"
#include "eager/operators.h"
#include "eager/arithmetic.h"

#define FAST(name, summary) {#name, (PyCFunction)(void (*)(void))name, METH_FASTCALL, summary}

static PyMethodDef functions[] = {
    {"connect", connect_runtime, METH_O, "Takes the module that has the runtime's classes and caches."},
    {"settings_key", settings_key, METH_O, "Bytes that stand for plain values, or else None."},
    {"size_of_array", size_of_array, METH_O, "The ABI's size of a dense array."},
    FAST(run_prepared, "Takes a scope, an operation and its inputs."),
    FAST(call_operator, "Takes what is known of an operator's function, a scope and the arguments."),
    FAST(combine, "Takes a scope, an array, a sign, the other operand, and whether they change places."),
    FAST(run_backward, "Takes a prepared call, a gradient, the output, the inputs, needs and targets."),
    FAST(differentiate_prepared, "Takes a step, its gradients, needs and targets."),
    FAST(history, "Takes entries of the tape, and the steps to stop at."),
    {0},
};

int add_eager_functions(PyObject *module)
{
    return _import_array() ? -1 : PyModule_AddFunctions(module, functions);
}
