#ifndef MXL_WALK_H
#define MXL_WALK_H

#include "mxloom/abi.h"

enum { MAX_NESTING = 200 };

/* Visits every value, including nested ones. */
void mxl_walk(const mxl_value *values, int64_t count,
              void (*visit)(const mxl_value *value, void *context), void *context);

#endif
