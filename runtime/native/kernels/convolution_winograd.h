/* Divides a convolution by Winograd's method, or one of its gradients, among blocks and threads. Each
   returns false if a sum was not finite. */
#ifndef CONVOLUTION_WINOGRAD_H
#define CONVOLUTION_WINOGRAD_H

#include "winograd_blocks.h"

enum { FEWEST_SQUARES = 28, MOST_PARTED_WEIGHTS = 256 * 256, WIDEST_WINOGRAD_GAP = 4 };

/* The work for each pair of a channel and a filter, in multiplications. */
INLINE int64_t winograd_cost(Axis y, Axis x, int64_t samples, int64_t m)
{
    const int64_t squares = samples * round_up(y.steps, m * y.dilate) / m * round_up(x.steps, m * x.dilate) / m;
    return (m + 2) * (m + 2) * (squares + 5 * divide_up(squares, MOST_SQUARES));
}

/* Whether this many tasks keep all threads busy. Otherwise the threads share each. */
INLINE bool fills_threads(int64_t tasks) { return tasks % thread_count() == 0 || tasks > 6 * thread_count(); }

static void run_whole_or_shared(Task *task, const void *job, int64_t count)
{
    if (fills_threads(count))
        run_tasks(task, job, count);
    else
        for (int64_t number = 0; number < count; number++)
            task(job, number);
}

static Winograd winograd_of(ConvolutionSizes s, atomic_bool *overflowed)
{
    const Axis y = s.window.y, x = s.window.x;
    const int64_t m = winograd_cost(y, x, s.samples, 4) < winograd_cost(y, x, s.samples, 2) ? 4 : 2;
    Winograd w = {y, x, m, s.samples, s.groups, s.channels, s.filters, .overflowed = overflowed};
    const int64_t down = divide_up(y.steps, patch_side(&w)), across = divide_up(x.steps, patch_side(&w));
    const int64_t patch_squares = y.dilate * x.dilate, most_patches = MOST_SQUARES / patch_squares;
    w.blocks_across = divide_up(across, most_patches);
    const int64_t columns = divide_up(across, w.blocks_across);
    w.blocks_down = divide_up(down, most_patches / columns);
    w.sample_parts = divide_up(s.samples, most_patches / (columns * divide_up(down, w.blocks_down)));
    /* Smaller blocks transform the weights more often, but threads that share one exchange its points. */
    const int64_t fewest = s.filters <= 128 ? FEWEST_SQUARES : 2 * FEWEST_SQUARES;
    for (int64_t parts = w.sample_parts, rows = w.blocks_down; rows <= down; parts < s.samples ? parts++ : rows++) {
        const int64_t blocks = parts * rows * w.blocks_across;
        if (s.samples * down * across * patch_squares < fewest * blocks)
            break;
        if (fills_threads(s.groups * blocks)) {
            w.sample_parts = parts, w.blocks_down = rows;
            break;
        }
    }
    w.blocks = w.sample_parts * w.blocks_down * w.blocks_across;
    return w;
}

static Winograd winograd_group(const Winograd *all, int64_t group)
{
    Winograd w = *all;
    const int64_t skipped = group * w.filters * w.y.steps * w.x.steps;
    w.data += group * w.channels * w.y.size * w.x.size, w.weight += group * 9 * w.channels * w.filters, w.output += skipped;
    w.epilogue = epilogue_from(&w.epilogue, group * w.filters, 0, skipped);
    return w;
}

static void convolve_block(const void *job, int64_t number)
{
    const Winograd *all = job, w = winograd_group(all, number / all->blocks);
    Block b;
    if (start_block(&b, &w, number % w.blocks))
        run_tasks(convolve_squares, &b, divide_up(w.filters, PANEL_WIDTH));
}

static bool convolve_winograd(const convolve_args *args)
{
    Winograd w = winograd_of(args->sizes, &(atomic_bool){false});
    w.data = args->data, w.weight = (float *)args->weight, w.output = args->output, w.epilogue = epilogue_of(args);
    run_whole_or_shared(convolve_block, &w, w.groups * w.blocks);
    return !*w.overflowed;
}

static bool winograd_data_gradient(const convolve_backward_data_args *args)
{
    const ConvolutionSizes s = args->sizes;
    const Window reversed = {reversed_axis(s.window.y), reversed_axis(s.window.x)};
    Winograd w = winograd_of((ConvolutionSizes){reversed, s.samples, s.groups, s.filters, s.channels}, &(atomic_bool){false});
    w.data = args->gradient, w.weight = (float *)args->weight, w.output = args->result, w.is_reversed = true;
    run_whole_or_shared(convolve_block, &w, w.groups * w.blocks);
    return !*w.overflowed;
}

/* Each group's gradient is summed in parts, each over some of the blocks. */
typedef struct {
    Winograd w;
    int64_t parts, size;
    float *others; /* The sums of the parts after the first. */
} WeightParts;

static void differentiate_blocks(const void *job, int64_t number)
{
    const WeightParts *p = job;
    const int64_t part = number % p->parts;
    Winograd w = p->w;
    w.weight = part ? p->others + (part - 1) * p->size : w.weight;
    w = winograd_group(&w, number / p->parts);
    const int64_t panels = divide_up(w.filters, PANEL_WIDTH), sharing = fills_threads(w.groups * p->parts) ? 1 : thread_count();
    Block b;
    int64_t first, count = cut(w.blocks, p->parts, part, &first);
    for (int64_t at = 0; at < count && start_block(&b, &w, first + at); at++) {
        b.adds = at, b.channel_parts = least(divide_up(sharing, panels), divide_up(w.channels, SLAB));
        run_tasks(differentiate_squares, &b, panels * b.channel_parts);
    }
}

static void total_weight_parts(const void *job, int64_t begin, int64_t end)
{
    const WeightParts *p = job;
    for (int64_t part = 1; part < p->parts; part++)
        finish(p->w.weight + begin, p->others + (part - 1) * p->size + begin, end - begin, 1, -0.0f, p->w.weight + begin, IDENTITY);
}

/* With few weights, each thread sums its own blocks. With many, the threads share each block. */
static bool winograd_weight_gradient(const convolve_backward_weight_args *args)
{
    Winograd w = winograd_of(args->sizes, &(atomic_bool){false});
    w.data = args->data, w.weight = args->result, w.output = (float *)args->gradient;
    const int64_t weights = w.groups * w.channels * w.filters;
    const bool is_parted = !fills_threads(w.groups) && fills_threads(w.blocks) && weights <= MOST_PARTED_WEIGHTS;
    WeightParts p = {w, is_parted ? thread_count() : 1, 9 * weights, NULL};
    if (p.parts > 1 && !(p.others = scratch(FOR_NESTED_CALL, (p.parts - 1) * p.size)))
        return true;
    run_whole_or_shared(differentiate_blocks, &p, w.groups * p.parts);
    if (p.parts > 1)
        run_ranges(&p, total_weight_parts, p.size, p.parts);
    return !*w.overflowed;
}

#endif
