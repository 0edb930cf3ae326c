/* The table of all kernels. This is compiled once for each instruction set. The build includes
   every file of kernels/, lists their primitives in PRIMITIVES, and names the result in TABLE. */
#include "kernels/elementwise.h"

#include "generated/formulas.h"

#define NAMED(kernel) {#kernel, kernel##_entry},

const NamedKernel TABLE[] = {
    PRIMITIVES
    FORMULA_KERNELS
    {NULL, NULL},
};
