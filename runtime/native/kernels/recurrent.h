/* Every time step of an LSTM or a GRU. The hidden weights are packed once. Threads that each have
   a block of samples never wait for each other. With too few samples for that, a thread keeps the
   same units from step to step, so that their weights stay in its cache. */
#ifndef RECURRENT_H
#define RECURRENT_H

#include "tile.h"

enum { MOST_GATES = 4, SWEEP_ROWS = 6 * TILE_ROWS, FEWEST_OWN_SAMPLES = 2 * TILE_ROWS };

typedef struct Sweep {
    const void *args;
    const float *weight;
    float *panels; /* For each panel of units, a row for each gate and hidden unit. */
    int64_t gates, samples, units, steps, block_rows, blocks, step;
    void (*advance)(const struct Sweep *s, int64_t step, int64_t block, int64_t panel);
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
        for (int64_t panel = 0; panel * PANEL_WIDTH < s->units; panel++)
            s->advance(s, step_at(s, turn), block, panel);
}

static void advance_panel(const void *job, int64_t number)
{
    const Sweep *s = job;
    s->advance(s, s->step, number % s->blocks, number / s->blocks);
}

static void run_sweep(Sweep *s)
{
    const int64_t panels = divide_up(s->units, PANEL_WIDTH), threads = thread_count();
    /* Waking a thread costs more than a small step. */
    const bool shares_steps = s->samples < FEWEST_OWN_SAMPLES * threads && s->samples * s->units * s->units >= 1 << 14;
    const int64_t sharing = shares_steps ? 1 : least(threads, divide_up(s->samples, FEWEST_OWN_SAMPLES));
    s->block_rows = divide_up(s->samples, round_up(divide_up(s->samples, SWEEP_ROWS), sharing));
    s->blocks = divide_up(s->samples, s->block_rows);
    if (!(s->panels = scratch(FOR_CALL, panels * s->gates * s->units * PANEL_WIDTH)))
        return;
    run_tasks(pack_units, s, panels);
    if (!shares_steps)
        run_tasks(sweep_block, s, s->blocks);
    for (int64_t turn = 0; shares_steps && turn < s->steps + s->is_backward; turn++) {
        s->step = step_at(s, turn);
        run_tasks(advance_panel, s, panels * s->blocks);
    }
}

/* A panel of each row and gate. They are too short and too far apart for the processor to foresee. */
static void prefetch_panels(const float *first, int64_t rows, int64_t distance, int64_t width)
{
    for (int64_t row = 0; row < rows; row++, first += distance) {
        for (int64_t at = 0; at < width; at += LINE)
            __builtin_prefetch(first + at, 0, 2);
        __builtin_prefetch(first + width - 1, 0, 2);
    }
}

static void step_forward(const Sweep *s, int64_t step, int64_t block, int64_t panel)
{
    const sweep_args own = *(const sweep_args *)s->args;
    const int64_t units = s->units, unit = panel * PANEL_WIDTH;
    const int64_t first = block * s->block_rows, rows = least(s->block_rows, s->samples - first);
    const int64_t end = least(PANEL_WIDTH, units - unit), top = step * s->samples + first, next = s->samples * units;
    _Alignas(64) float sums[SWEEP_ROWS][MOST_GATES][PANEL_WIDTH];
    Tile tile = {.a_step = 1, .depth = units, .width = round_up(end, LANES)};
    for (int64_t gate = 0; gate < s->gates; gate++) {
        prefetch_panels(own.gates + (top * s->gates + gate) * units + unit, rows, s->gates * units, end);
        tile.b = s->panels + (panel * s->gates + gate) * units * PANEL_WIDTH;
        multiply_panel(&tile, (RowStarts){own.hiddens + top * units, units, NULL},
                       (RowStarts){sums[0][gate], MOST_GATES * PANEL_WIDTH, NULL}, rows);
    }
    for (int64_t row = 0; row < rows; row++)
        for (int64_t at = 0; at < end; at += LANES) {
            const int64_t state = (top + row) * units + unit;
            float *gates = own.gates + (top + row) * s->gates * units + unit;
#define CARRIED(gate) (load(sums[row][gate] + at) + READ(own.bias + gate * units + unit))
#define GATE(gate, activation) activated(READ(gates + gate * units) + CARRIED(gate), activation)
            const vec opening = GATE(0, SIGMOID), keep = GATE(1, SIGMOID);
            vec proposal, hidden;
            if (own.cells) {
                proposal = GATE(2, TANH);
                const vec emit = GATE(3, SIGMOID), cell = keep * READ(own.cells + state) + opening * proposal;
                hidden = emit * vec_tanh(cell);
                WRITE(gates + 3 * units, emit);
                WRITE(own.cells + state + next, cell);
            } else {
                const vec carried = CARRIED(2);
                proposal = vec_tanh(READ(gates + 2 * units) + opening * carried);
                hidden = proposal + keep * (READ(own.hiddens + state) - proposal);
                WRITE(own.carried + state, carried);
            }
            WRITE(gates, opening);
            WRITE(gates + units, keep);
            WRITE(gates + 2 * units, proposal);
            WRITE(own.hiddens + state + next, hidden);
        }
}

KERNEL(sweep)
{
    run_sweep(&(Sweep){args, args->weight, .gates = args->cells ? 4 : 3, .samples = args->samples,
                       .units = args->units, .steps = args->steps, .advance = step_forward});
}

/* Adds to `of_hidden` what the following step passes back through the weights, and then
   differentiates this step. Step -1 only does the first. */
static void step_backward(const Sweep *s, int64_t step, int64_t block, int64_t panel)
{
    const sweep_backward_args own = *(const sweep_backward_args *)s->args;
    const int64_t units = s->units, unit = panel * PANEL_WIDTH, depth = s->gates * units;
    const int64_t first = block * s->block_rows, rows = least(s->block_rows, s->samples - first);
    const int64_t end = least(PANEL_WIDTH, units - unit), top = step * s->samples + first, next = s->samples * units;
    if (step >= 0) {
        prefetch_panels(own.of_output + top * units + unit, rows, units, end);
        prefetch_panels((own.cells ? own.cells : own.hiddens) + top * units + unit, rows, units, end);
    }
    for (int64_t k = 0; k < depth && step + 1 < own.steps; k += units) {
        if (step >= 0) {
            prefetch_panels(own.gates + top * depth + k + unit, rows, depth, end);
            prefetch_panels(own.of_carried + top * depth + k + unit, rows, depth, end);
        }
        Tile tile = {.b = s->panels + (panel * depth + k) * PANEL_WIDTH, .a_step = 1, .depth = units, .width = end,
                     .adds = true};
        multiply_panel(&tile, (RowStarts){own.of_carried + (top + s->samples) * depth + k, depth, NULL},
                       (RowStarts){own.of_hidden + first * units + unit, units, NULL}, rows);
    }
    for (int64_t row = 0; row < rows && step >= 0; row++)
        for (int64_t at = 0; at < end; at += LANES) {
            const int64_t state = (top + row) * units + unit, latest = (first + row) * units + unit;
            const int64_t place = (top + row) * depth + unit;
            const float *gates = own.gates + place;
            const vec opening = READ(gates), keep = READ(gates + units), proposal = READ(gates + 2 * units);
            const vec head = READ(own.of_hidden + latest) + READ(own.of_output + state);
            float *result = own.of_carried + place;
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
    run_sweep(&(Sweep){args, args->weight, .gates = args->cells ? 4 : 3, .samples = args->samples,
                       .units = args->units, .steps = args->steps, .advance = step_backward, .is_backward = true});
}

#endif
