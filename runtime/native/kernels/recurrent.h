/* Every time step of a recurrent layer. The hidden weights are packed once. Threads that each have
   a block of samples never wait for each other. With too few samples for that, a thread keeps the
   same units from step to step, so that their weights stay in its cache. */
#ifndef RECURRENT_H
#define RECURRENT_H

#include "tile.h"

enum { MOST_GATES = 4, SWEEP_ROWS = 6 * TILE_ROWS, SWEEP_UNITS = 256, FEWEST_OWN_SAMPLES = 2 * TILE_ROWS };

typedef struct Sweep {
    const void *args;
    const float *weight;
    float *panels; /* For each panel of units, a row for each gate and hidden unit. */
    int64_t gates, samples, units, steps, block_rows, blocks, part_units, step;
    void (*advance)(const struct Sweep *s, int64_t step, int64_t block, int64_t unit);
    bool is_backward;
} Sweep;

static void pack_units(const void *job, int64_t number)
{
    const Sweep *s = job;
    const int64_t unit = number * PANEL_WIDTH, size = s->units * PANEL_WIDTH;
    Tile tile = {.depth = s->units, .width = least(PANEL_WIDTH, s->units - unit)};
    for (int64_t gate = 0; gate < s->gates; gate++) {
        const float *matrix = s->weight + gate * s->units * s->units;
        float *panel = s->panels + (number * s->gates + gate) * size;
        if (s->is_backward)
            pack_panel(&tile, panel, matrix + unit, s->units, 1);
        else
            transpose(panel, PANEL_WIDTH, matrix + unit * s->units, s->units, tile.width, s->units, true);
    }
}

/* The backward pass goes on to step -1. */
INLINE int64_t step_at(const Sweep *s, int64_t turn) { return s->is_backward ? s->steps - 1 - turn : turn; }

static void sweep_block(const void *job, int64_t block)
{
    const Sweep *s = job;
    for (int64_t turn = 0; turn < s->steps + s->is_backward; turn++)
        for (int64_t unit = 0; unit < s->units; unit += s->part_units)
            s->advance(s, step_at(s, turn), block, unit);
}

static void advance_part(const void *job, int64_t number)
{
    const Sweep *s = job;
    s->advance(s, s->step, number % s->blocks, number / s->blocks * s->part_units);
}

static void run_sweep(Sweep *s)
{
    const int64_t panels = divide_up(s->units, PANEL_WIDTH), threads = thread_count();
    /* Waking a thread costs more than a small step. */
    const bool shares_steps = s->samples < FEWEST_OWN_SAMPLES * threads && s->samples * s->units * s->units >= 1 << 14;
    const int64_t sharing = shares_steps ? 1 : least(threads, divide_up(s->samples, FEWEST_OWN_SAMPLES));
    s->block_rows = divide_up(s->samples, round_up(divide_up(s->samples, SWEEP_ROWS), sharing));
    s->blocks = divide_up(s->samples, s->block_rows);
    const int64_t parts = round_up(divide_up(s->units, SWEEP_UNITS), shares_steps ? threads : 1);
    s->part_units = divide_up(panels, parts) * PANEL_WIDTH;
    if (!(s->panels = scratch(FOR_CALL, panels * s->gates * s->units * PANEL_WIDTH)))
        return;
    run_tasks(pack_units, s, panels);
    if (!shares_steps)
        run_tasks(sweep_block, s, s->blocks);
    for (int64_t turn = 0; shares_steps && turn < s->steps + s->is_backward; turn++) {
        s->step = step_at(s, turn);
        run_tasks(advance_part, s, divide_up(s->units, s->part_units) * s->blocks);
    }
}

#define EACH_UNIT for (int64_t at = 0; at < end; at += LANES)

/* The tile of a single sample has too few sums to hide their latency, so this one has every gate's. */
INLINE void multiply_gates(const Sweep *s, const float *hidden, const float *panels, float *to, const int rows)
{
    const int vectors = TILE_VECTORS;
    vec sums[MOST_GATES][TILE_VECTORS];
    EACH_SUM sums[row][v] = splat(0);
    for (int64_t k = 0, units = s->units; k < units; k++, panels += PANEL_WIDTH)
        EACH_SUM sums[row][v] = multiply_add(splat(hidden[k]), load(panels + row * units * PANEL_WIDTH + v * LANES), sums[row][v]);
    EACH_SUM store(to + row * s->part_units + v * LANES, sums[row][v]);
}

static void step_forward(const Sweep *s, int64_t step, int64_t block, int64_t unit)
{
    const sweep_args own = *(const sweep_args *)s->args;
    const int64_t units = s->units, depth = s->gates * units, pitch = s->gates * s->part_units + LINE;
    const int64_t first = block * s->block_rows, rows = least(s->block_rows, s->samples - first);
    const int64_t end = least(s->part_units, units - unit), top = step * s->samples + first, next = s->samples * units;
    float *sums = scratch(FOR_TASK, rows * pitch);
    if (!sums)
        return;
    const int64_t tiles = s->gates * divide_up(end, PANEL_WIDTH) * divide_up(rows, TILE_ROWS);
    Tile tile = {.a_step = 1, .depth = units, .ahead = {ahead_of(own.gates + top * depth + unit, rows * s->gates, end, units, tiles)}};
    /* Every other step goes the other way, and starts with the panels that are still in the cache. */
    for (int64_t count = divide_up(end, PANEL_WIDTH), turn = 0; turn < count; turn++) {
        const int64_t at = (step % 2 ? count - 1 - turn : turn) * PANEL_WIDTH;
        const float *panels = s->panels + (unit + at) * depth;
        float *hidden = own.hiddens + top * units;
        if (rows == 1 && s->gates > 1 && at + PANEL_WIDTH <= end) {
            s->gates == 4 ? multiply_gates(s, hidden, panels, sums + at, 4)
                          : multiply_gates(s, hidden, panels, sums + at, 3);
            continue;
        }
        for (int64_t gate = 0; gate < s->gates; gate++) {
            tile.b = panels + gate * PANEL_WIDTH * units, tile.width = round_up(least(PANEL_WIDTH, end - at), LANES);
            multiply_panel(&tile, (RowStarts){hidden, units, NULL},
                           (RowStarts){sums + gate * s->part_units + at, pitch, NULL}, rows);
        }
    }
    /* A loop for each gate, whose short body lets the processor overlap its turns. */
    for (int64_t row = 0; row < rows; row++, sums += pitch) {
        const int64_t state = (top + row) * units + unit;
        float *gates = own.gates + (top + row) * depth + unit;
#define CARRIED(gate) (load(sums + gate * s->part_units + at) + READ(own.bias + gate * units + unit))
#define ACTIVATE(gate, activation) \
    EACH_UNIT WRITE(gates + gate * units, activated(READ(gates + gate * units) + CARRIED(gate), activation))
        if (s->gates == 1) {
            EACH_UNIT WRITE(own.hiddens + state + next, activated(READ(gates) + CARRIED(0), own.activation));
            continue;
        }
        ACTIVATE(0, SIGMOID);
        ACTIVATE(1, SIGMOID);
        if (own.cells) {
            ACTIVATE(2, TANH);
            ACTIVATE(3, SIGMOID);
            EACH_UNIT {
                const vec cell = READ(gates + units) * READ(own.cells + state) + READ(gates) * READ(gates + 2 * units);
                WRITE(own.cells + state + next, cell);
                WRITE(own.hiddens + state + next, READ(gates + 3 * units) * vec_tanh(cell));
            }
        } else {
            EACH_UNIT {
                const vec carried = CARRIED(2), proposal = vec_tanh(READ(gates + 2 * units) + READ(gates) * carried);
                WRITE(own.carried + state, carried);
                WRITE(gates + 2 * units, proposal);
                WRITE(own.hiddens + state + next, proposal + READ(gates + units) * (READ(own.hiddens + state) - proposal));
            }
        }
    }
}

KERNEL(sweep)
{
    run_sweep(&(Sweep){args, args->weight, .gates = args->cells ? 4 : args->carried ? 3 : 1, .samples = args->samples,
                       .units = args->units, .steps = args->steps, .advance = step_forward});
}

/* Adds to `of_hidden` what the following step passes back through the weights, and then
   differentiates this step. Step -1 only does the first. */
static void step_backward(const Sweep *s, int64_t step, int64_t block, int64_t unit)
{
    const sweep_backward_args own = *(const sweep_backward_args *)s->args;
    const int64_t units = s->units, depth = s->gates * units;
    const int64_t first = block * s->block_rows, rows = least(s->block_rows, s->samples - first);
    const int64_t end = least(s->part_units, units - unit), top = step * s->samples + first, next = s->samples * units;
    const int64_t tiles = s->gates * divide_up(end, PANEL_WIDTH) * divide_up(rows, TILE_ROWS);
    Tile tile = {.a_step = 1, .depth = units, .adds = true};
    if (step >= 0) {
        tile.ahead[0] = ahead_of(own.gates + top * depth + unit, rows * s->gates, end, units, tiles);
        tile.ahead[1] = ahead_of(own.of_carried + top * depth + unit, rows * s->gates, end, units, tiles);
    }
    for (int64_t k = 0; k < depth && step + 1 < own.steps; k += units)
        for (int64_t at = 0; at < end; at += PANEL_WIDTH) {
            tile.b = s->panels + (unit + at) * depth + k * PANEL_WIDTH, tile.width = least(PANEL_WIDTH, end - at);
            multiply_panel(&tile, (RowStarts){own.of_carried + (top + s->samples) * depth + k, depth, NULL},
                           (RowStarts){own.of_hidden + first * units + unit + at, units, NULL}, rows);
        }
    for (int64_t row = 0; row < rows && step >= 0; row++)
        EACH_UNIT {
            const int64_t state = (top + row) * units + unit, latest = (first + row) * units + unit;
            const int64_t place = (top + row) * depth + unit;
            const float *gates = own.gates + place;
            const vec head = READ(own.of_hidden + latest) + READ(own.of_output + state);
            float *result = own.of_carried + place;
            if (s->gates == 1) {
                WRITE(result, head * slope_at(READ(own.hiddens + state + next), own.activation));
                WRITE(own.of_hidden + latest, splat(0));
                continue;
            }
            const vec opening = READ(gates), keep = READ(gates + units), proposal = READ(gates + 2 * units);
            if (own.cells) {
                const vec emit = READ(gates + 3 * units), squashed = vec_tanh(READ(own.cells + state + next));
                const vec of_cell = READ(own.of_cell + latest) + head * emit * (1 - squashed * squashed);
                WRITE(result, of_cell * proposal * opening * (1 - opening));
                WRITE(result + units, of_cell * READ(own.cells + state) * keep * (1 - keep));
                WRITE(result + 2 * units, of_cell * opening * (1 - proposal * proposal));
                WRITE(result + 3 * units, head * squashed * emit * (1 - emit));
                WRITE(own.of_cell + latest, of_cell * keep);
                WRITE(own.of_hidden + latest, splat(0));
            } else {
                const vec of_proposal = head * (1 - keep) * (1 - proposal * proposal);
                const vec of_gates[2] = {of_proposal * READ(own.carried + state) * opening * (1 - opening),
                                         head * (READ(own.hiddens + state) - proposal) * keep * (1 - keep)};
                UNROLLED for (int gate = 0; gate < 2; gate++) {
                    WRITE(result + gate * units, of_gates[gate]);
                    WRITE(own.of_fresh + place + gate * units, of_gates[gate]);
                }
                WRITE(result + 2 * units, of_proposal * opening);
                WRITE(own.of_fresh + place + 2 * units, of_proposal);
                WRITE(own.of_hidden + latest, head * keep);
            }
        }
}

KERNEL(sweep_backward)
{
    run_sweep(&(Sweep){args, args->weight, .gates = args->cells ? 4 : args->carried ? 3 : 1, .samples = args->samples,
                       .units = args->units, .steps = args->steps, .advance = step_backward, .is_backward = true});
}

#endif
