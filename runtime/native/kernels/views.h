/* Copies between a contiguous array and a strided view of another. */
#ifndef VIEWS_H
#define VIEWS_H

#include "elementwise.h"

INLINE void move_view(const View *view, float *strided, int64_t start, float *flat, int64_t count, const bool back)
{
    enum { LAST = MOST_AXES - 1 };
    int64_t place[MOST_AXES], offset = view->offset;
    for (int axis = LAST; axis >= 0; axis--) {
        place[axis] = start % view->sizes[axis], start /= view->sizes[axis];
        offset += place[axis] * view->strides[axis];
    }
    const int64_t stride = view->strides[LAST];
    for (int64_t end; count; count -= end, flat += end) {
        float *run = strided + offset;
        end = least(view->sizes[LAST] - place[LAST], count);
        if (stride == 1)
            for (int64_t at = 0; at < end; at += LANES)
                WRITE(back ? run : flat, READ(back ? flat : run));
        else if (stride == 0 && !back)
            for (int64_t at = 0; at < end; at += LANES)
                WRITE(flat, splat(*run));
        else
            for (int64_t at = 0; at < end; at++)
                *(back ? run + at * stride : flat + at) = back ? flat[at] : run[at * stride];
        offset -= place[LAST] * stride, place[LAST] = 0;
        for (int axis = LAST - 1; axis >= 0; axis--) {
            offset += view->strides[axis];
            if (++place[axis] < view->sizes[axis])
                break;
            offset -= place[axis] * view->strides[axis], place[axis] = 0;
        }
    }
}

ELEMENTWISE(gather_view)
{
    move_view(&args->view, (float *)args->data, args->start + begin, args->output + begin, end - begin, false);
}

ELEMENTWISE(scatter_view)
{
    move_view(&args->view, args->output, args->start + begin, (float *)args->data + begin, end - begin, true);
}

#endif
