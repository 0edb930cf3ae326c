#include <stdbool.h>

#include "walk.h"

/* Ends the whole walk at the depth limit: a list that holds itself twice takes exponential time. */
static bool walk(const mxl_value *values, int64_t count,
                 void (*visit)(const mxl_value *value, void *context), void *context, int depth)
{
    for (int64_t i = 0; values && i < count; i++) {
        const mxl_value *value = &values[i];
        int64_t items = 0;
        if (depth == MAX_NESTING)
            return false;
        visit(value, context);
        if (value->tag == MXL_LIST || value->tag == MXL_HOST_OBJECT)
            items = value->size;
        else if (value->tag == MXL_MAP && value->size > 0 && value->size <= INT64_MAX / 2)
            items = 2 * value->size;
        if (!walk(value->as.items, items, visit, context, depth + 1))
            return false;
    }
    return true;
}

void mxl_walk(const mxl_value *values, int64_t count,
              void (*visit)(const mxl_value *value, void *context), void *context)
{
    walk(values, count, visit, context, 0);
}
