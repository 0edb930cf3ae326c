/* One time step of a recurrent layer. The first three arrays are the weighted input, the weighted
   hidden state, and the state that the cell carries on. sizes: samples, units. */

/* Where a unit's first gate is. Its others follow at a distance of the units. */
DEVICE Index first_gate(const Command *c, Index at, int gates)
{
    return at + at / c->sizes[1] * (gates - 1) * c->sizes[1];
}

DEVICE Real gate_at(const Command *c, Index place, int activation)
{
    return activated(LOAD(c->arrays[0][place]) + LOAD(c->arrays[1][place]), activation);
}

typedef struct {
    Real admit, keep, proposal, emit, before, cell;
} Lstm;

DEVICE Lstm lstm_at(const Command *c, Index at)
{
    const Index gate = first_gate(c, at, 4), units = c->sizes[1];
    Lstm s = {gate_at(c, gate, SIGMOID),          gate_at(c, gate + units, SIGMOID),
              gate_at(c, gate + 2 * units, TANH), gate_at(c, gate + 3 * units, SIGMOID),
              LOAD(c->arrays[2][at]),             0};
    s.cell = s.keep * s.before + s.admit * s.proposal;
    return s;
}

/* Further arrays: the new hidden state and cell. */
KERNEL(lstm_step)
{
    EACH_ELEMENT(at, c.sizes[0] * c.sizes[1]) {
        const Lstm s = lstm_at(&c, at);
        c.arrays[3][at] = STORED(s.emit * tanh(s.cell));
        c.arrays[4][at] = STORED(s.cell);
    }
}

/* Further arrays: the gradients of the new hidden state and cell, of the gates, of the old cell. */
KERNEL(lstm_step_backward)
{
    const Index units = c.sizes[1];
    EACH_ELEMENT(at, c.sizes[0] * units) {
        const Lstm s = lstm_at(&c, at);
        const Real head = LOAD(c.arrays[3][at]), squashed = tanh(s.cell);
        const Real of_cell = LOAD(c.arrays[4][at]) + head * s.emit * (1 - squashed * squashed);
        Stored *gates = c.arrays[5] + first_gate(&c, at, 4);
        gates[0] = STORED(of_cell * s.proposal * s.admit * (1 - s.admit));
        gates[units] = STORED(of_cell * s.before * s.keep * (1 - s.keep));
        gates[2 * units] = STORED(of_cell * s.admit * (1 - s.proposal * s.proposal));
        gates[3 * units] = STORED(head * squashed * s.emit * (1 - s.emit));
        c.arrays[6][at] = STORED(of_cell * s.keep);
    }
}

typedef struct {
    Real reset, keep, carried, before, proposal;
} Gru;

DEVICE Gru gru_at(const Command *c, Index at)
{
    const Index gate = first_gate(c, at, 3), units = c->sizes[1];
    Gru s = {gate_at(c, gate, SIGMOID), gate_at(c, gate + units, SIGMOID),
             LOAD(c->arrays[1][gate + 2 * units]), LOAD(c->arrays[2][at]), 0};
    s.proposal = tanh(LOAD(c->arrays[0][gate + 2 * units]) + s.reset * s.carried);
    return s;
}

/* A further array: the new hidden state. */
KERNEL(gru_step)
{
    EACH_ELEMENT(at, c.sizes[0] * c.sizes[1]) {
        const Gru s = gru_at(&c, at);
        c.arrays[3][at] = STORED(s.proposal + s.keep * (s.before - s.proposal));
    }
}

/* Further arrays: the gradients of the new hidden state, and of the first three. */
KERNEL(gru_step_backward)
{
    const Index units = c.sizes[1];
    EACH_ELEMENT(at, c.sizes[0] * units) {
        const Gru s = gru_at(&c, at);
        const Real head = LOAD(c.arrays[3][at]);
        const Real of_proposal = head * (1 - s.keep) * (1 - s.proposal * s.proposal);
        const Index gate = first_gate(&c, at, 3);
        Stored *fresh = c.arrays[4] + gate, *carried = c.arrays[5] + gate;
        fresh[0] = carried[0] = STORED(of_proposal * s.carried * s.reset * (1 - s.reset));
        fresh[units] = carried[units] = STORED(head * (s.before - s.proposal) * s.keep * (1 - s.keep));
        fresh[2 * units] = STORED(of_proposal);
        carried[2 * units] = STORED(of_proposal * s.reset);
        c.arrays[6][at] = STORED(head * s.keep);
    }
}
