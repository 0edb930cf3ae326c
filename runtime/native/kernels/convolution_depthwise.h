/* Convolution with one channel and one filter in each group, and strides of 1 or 2.

   Each image is copied into a plane with margins of zeros. With a stride of 2, a row's even columns
   come before its odd ones, so that every tap reads whole vectors. */
#ifndef CONVOLUTION_DEPTHWISE_H
#define CONVOLUTION_DEPTHWISE_H

#include "window.h"

enum { STRIP_ROWS = 4, MOST_DEPTHWISE_TAPS = 128 };

typedef struct {
    Axis y, x;
    int64_t samples, groups;
    int64_t y_gap, x_gap; /* The distance between the data's elements in the plane. */
    bool flips;           /* The weights are used back to front. */
    const float *data, *weight;
    float *output;
    Epilogue epilogue;
    int64_t half, pitch, plane_floats; /* A row has `stride` halves. */
    int64_t taps[MOST_DEPTHWISE_TAPS];
} Depthwise;

static void lay_out_plane(Depthwise *d)
{
    const Axis y = d->y, x = d->x;
    const int64_t read = round_up(x.steps, LANES) + (x.kernel - 1) * x.dilate / x.stride;
    const int64_t written = divide_up(x.pad, x.stride) + round_up(divide_up(x.size, x.stride), LANES) * d->x_gap;
    const int64_t rows = (round_up(y.steps, STRIP_ROWS) - 1) * y.stride + (y.kernel - 1) * y.dilate + 1;
    d->half = round_up(most(read, written), 4);
    d->pitch = d->half * x.stride;
    d->plane_floats = round_up(most(rows, y.pad + y.size * d->y_gap) * d->pitch, 16);
    for (int64_t tap = 0; tap < y.kernel * x.kernel; tap++) {
        const int64_t column = tap % x.kernel * x.dilate;
        d->taps[tap] = tap / x.kernel * y.dilate * d->pitch + column % x.stride * d->half + column / x.stride;
    }
}

/* Only writes zeros to the margins, which keep them from one image to the next. */
static void fill_plane(const Depthwise *d, float *plane, const float *image)
{
    const int64_t end = d->x.size, pad = d->x.pad, distance = d->y_gap * d->pitch;
    const float *last = image + d->y.size * end;
    float *row = plane + d->y.pad * d->pitch;
    if (d->x.stride == 2) {
        const int64_t evens = pad % 2 * d->half + pad / 2, odds = (pad + 1) % 2 * d->half + (pad + 1) / 2;
        const int64_t whole = end / (2 * LANES) * LANES;
        const Lanes first = lanes_before(end - 2 * whole), second = lanes_before(end - 2 * whole - LANES);
        for (; image < last; image += end, row += distance)
            for (int64_t at = 0; 2 * at < end; at += LANES) {
                const float *from = image + 2 * at;
                const vec low = at < whole ? load(from) : load_lanes(from, first);
                const vec high = at < whole ? load(from + LANES) : load_lanes(from + LANES, second);
                store(row + evens + at, SHUFFLE(low, high, EVENS));
                store(row + odds + at, SHUFFLE(low, high, ODDS));
            }
    } else if (d->x_gap == 2) {
        for (; image < last; image += end, row += distance)
            for (int64_t at = 0; at < end; at += LANES) {
                const vec x = READ(image);
                store(row + pad + 2 * at, SHUFFLE(x, splat(0), LOW_HALVES));
                store(row + pad + 2 * at + LANES, SHUFFLE(x, splat(0), HIGH_HALVES));
            }
    } else {
        const int64_t whole = end / LANES * LANES;
        const Lanes rest = lanes_before(end - whole);
        for (; image < last; image += end, row += distance) {
            for (int64_t at = 0; at < whole; at += LANES)
                store(row + pad + at, load(image + at));
            if (whole < end)
                store(row + pad + whole, load_lanes(image + whole, rest));
        }
    }
}

/* `stride` is 0, or else that of a 3 x 3 kernel, whose rows then share their loads. `room` is how
   many elements may be written, of which those past this image are overwritten later. */
INLINE void correlate_plane(const Depthwise *d, float *output, int64_t room, const float *plane,
                            const float *weights, const Epilogue *e, const int stride)
{
    const int64_t steps = d->x.steps, pitch = d->pitch, taps = d->y.kernel * d->x.kernel;
    const int64_t columns[3] = {0, d->taps[1], d->taps[2]}, down = d->y.stride * pitch;
    const bool clamps = !e->added && (e->activation == RELU || e->activation == RELU6);
    const vec scale = splat(e->scale ? *e->scale : 1), shift = splat(e->shift ? *e->shift : -0.0f);
    const vec low = splat(clamps ? 0 : -INFINITY), high = splat(clamps && e->activation == RELU6 ? 6 : INFINITY);
    for (int64_t top = 0; top < d->y.steps; top += STRIP_ROWS)
        /* Right to left, so that what a partial last vector writes into the next row is overwritten. */
        for (int64_t at = (steps - 1) / LANES * LANES; at >= 0; at -= LANES) {
            const float *from = plane + top * down + at;
            vec sums[STRIP_ROWS] = {0};
            UNROLLED for (int column = 0; column < 3; column++) {
                if (!stride)
                    break;
                const vec w[3] = {splat(weights[column]), splat(weights[3 + column]), splat(weights[6 + column])};
                UNROLLED for (int line = 0; line < (STRIP_ROWS - 1) * stride + 3; line++) {
                    const vec x = load(from + line * pitch + columns[column]);
                    UNROLLED for (int row = 0; row < STRIP_ROWS; row++)
                        if (line >= row * stride && line < row * stride + 3)
                            sums[row] = multiply_add(x, w[line - row * stride], sums[row]);
                }
            }
            for (int64_t tap = 0; !stride && tap < taps; tap++)
                UNROLLED for (int row = 0; row < STRIP_ROWS; row++)
                    sums[row] = multiply_add(load(from + row * down + d->taps[tap]), splat(weights[tap]), sums[row]);
            UNROLLED for (int row = 0; row < STRIP_ROWS; row++) {
                const int64_t place = (top + row) * steps + at;
                const vec x = at_most(at_least(multiply_add(sums[row], scale, shift), low), high);
                if (top + row < d->y.steps)
                    store_first(output + place, x, room - place);
            }
        }
    if (!clamps && (e->added || e->activation != IDENTITY))
        finish(output, output, d->y.steps * steps, 1, -0.0f, e->added, e->activation);
}

static void correlate_images(const void *job, int64_t begin, int64_t end)
{
    const Depthwise *d = job;
    float *planes = scratch(FOR_TASK, 2 * d->plane_floats), flipped[MOST_DEPTHWISE_TAPS];
    if (!planes)
        return;
    memset(planes, 0, (size_t)(least(end - begin, 2) * d->plane_floats) * sizeof *planes);
    const int64_t area = d->y.size * d->x.size, positions = d->y.steps * d->x.steps, taps = d->y.kernel * d->x.kernel;
    const bool is_usual = d->y.kernel == 3 && d->x.kernel == 3 && d->y.dilate == 1;
    fill_plane(d, planes, d->data + begin * area);
    for (int64_t image = begin, group = begin % d->groups; image < end; image++) {
        /* One image ahead, since a load that spans two recent stores has to wait for both. */
        if (image + 1 < end)
            fill_plane(d, planes + (image + 1 - begin) % 2 * d->plane_floats, d->data + (image + 1) * area);
        const float *plane = planes + (image - begin) % 2 * d->plane_floats, *weights = d->weight + group * taps;
        for (int64_t tap = 0; d->flips && tap < taps; tap++)
            flipped[tap] = weights[taps - 1 - tap];
        weights = d->flips ? flipped : weights;
        const Epilogue e = epilogue_from(&d->epilogue, group, 0, image * positions);
        float *output = d->output + image * positions;
        if (is_usual && d->y.stride == 1)
            correlate_plane(d, output, (end - image) * positions, plane, weights, &e, 1);
        else if (is_usual)
            correlate_plane(d, output, (end - image) * positions, plane, weights, &e, 2);
        else
            correlate_plane(d, output, (end - image) * positions, plane, weights, &e, 0);
        group = group + 1 < d->groups ? group + 1 : 0;
    }
}

/* Each task clears its planes, so the tasks are few. */
static void correlate(Depthwise *d)
{
    const int64_t images = d->samples * d->groups;
    lay_out_plane(d);
    Ranges ranges = {d, correlate_images, images,
                     most(divide_up(images, 4 * thread_count()), ELEMENTS_PER_TASK / 2 / d->plane_floats)};
    run_tasks(run_range, &ranges, divide_up(images, ranges.per_task));
}

INLINE Depthwise depthwise_of(ConvolutionSizes s, const float *data, const float *weight, float *output)
{
    return (Depthwise){s.window.y, s.window.x, s.samples, s.groups, 1, 1, .data = data, .weight = weight,
                       .output = output};
}

static void convolve_depthwise(const convolve_args *args)
{
    Depthwise d = depthwise_of(args->sizes, args->data, args->weight, args->output);
    d.epilogue = epilogue_of(args);
    correlate(&d);
}

/* It is a convolution too, of the gradient with zeros between its elements. */
static void depthwise_data_gradient(const convolve_backward_data_args *args)
{
    Depthwise d = depthwise_of(args->sizes, args->gradient, args->weight, args->result);
    d.y_gap = d.y.stride, d.x_gap = d.x.stride, d.flips = true;
    d.y = reversed_axis(d.y), d.x = reversed_axis(d.x);
    correlate(&d);
}

/* `weight` is the output's gradient here. */
static void correlate_with_gradient(const void *job, int64_t begin, int64_t end_group)
{
    const Depthwise *d = job;
    float *plane = scratch(FOR_TASK, d->plane_floats);
    if (!plane)
        return;
    memset(plane, 0, (size_t)d->plane_floats * sizeof *plane);
    const int64_t taps = d->y.kernel * d->x.kernel, end = d->x.steps, down = d->y.stride * d->pitch;
    for (int64_t group = begin; group < end_group; group++) {
        double totals[MOST_DEPTHWISE_TAPS] = {0};
        for (int64_t image = group; image < d->samples * d->groups; image += d->groups) {
            fill_plane(d, plane, d->data + image * d->y.size * d->x.size);
            const float *gradient = d->weight + image * d->y.steps * end;
            for (int64_t at = 0; at < end; at += LANES)
                for (int64_t top = 0; top < d->y.steps; top += RUN_TERMS)
                    for (int64_t tap = 0; tap < taps; tap += 3) {
                        vec sums[3] = {0};
                        const int64_t offsets[3] = {d->taps[tap], d->taps[least(tap + 1, taps - 1)],
                                                    d->taps[least(tap + 2, taps - 1)]};
                        for (int64_t row = top; row < least(top + RUN_TERMS, d->y.steps); row++) {
                            const vec head = READ(gradient + row * end);
                            UNROLLED for (int each = 0; each < 3; each++)
                                sums[each] = multiply_add(head, load(plane + row * down + at + offsets[each]),
                                                          sums[each]);
                        }
                        const mask inside = lanes_between(0, end - at);
                        UNROLLED for (int each = 0; each < 3; each++)
                            if (tap + each < taps)
                                totals[tap + each] += sum_of_lanes(choose(inside, sums[each], splat(0)));
                    }
        }
        for (int64_t tap = 0; tap < taps; tap++)
            d->output[group * taps + tap] = (float)totals[tap];
    }
}

static void depthwise_weight_gradient(const convolve_backward_weight_args *args)
{
    Depthwise d = depthwise_of(args->sizes, args->data, args->gradient, args->result);
    lay_out_plane(&d);
    run_ranges(&d, correlate_with_gradient, d.groups, d.samples * d.plane_floats);
}

#endif
