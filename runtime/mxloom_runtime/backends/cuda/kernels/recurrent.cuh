/* One time step of a recurrent layer. */

/* The position of a unit's first gate. Its other gates follow, `units` apart. */
DEVICE Index first_gate(Index at, Index units, int gates)
{
    return at + at / units * (gates - 1) * units;
}

DEVICE Real gate_at(const Stored *fresh, const Stored *carried, Index place, int activation)
{
    return activated(LOAD(fresh[place]) + LOAD(carried[place]), activation);
}

typedef struct {
    Real input, forget, proposal, output, old_cell, cell;
} Lstm;

DEVICE Lstm lstm_at(const Stored *fresh, const Stored *carried, const Stored *old_cell, Index at, Index units)
{
    const Index gate = first_gate(at, units, 4);
    Lstm s = {gate_at(fresh, carried, gate, SIGMOID),
              gate_at(fresh, carried, gate + units, SIGMOID),
              gate_at(fresh, carried, gate + 2 * units, TANH),
              gate_at(fresh, carried, gate + 3 * units, SIGMOID),
              LOAD(old_cell[at]),
              0};
    s.cell = s.forget * s.old_cell + s.input * s.proposal;
    return s;
}

KERNEL(lstm_step)
{
    EACH_ELEMENT(at, args.samples * args.units) {
        const Lstm s = lstm_at(args.fresh, args.carried, args.old_cell, at, args.units);
        args.hidden[at] = STORED(s.output * tanh(s.cell));
        args.cell[at] = STORED(s.cell);
    }
}

KERNEL(lstm_step_backward)
{
    const Index units = args.units;
    EACH_ELEMENT(at, args.samples * units) {
        const Lstm s = lstm_at(args.fresh, args.carried, args.old_cell, at, units);
        const Real head = LOAD(args.of_hidden[at]), squashed = tanh(s.cell);
        const Real of_cell = LOAD(args.of_cell[at]) + head * s.output * (1 - squashed * squashed);
        Stored *gates = args.of_gates + first_gate(at, units, 4);
        gates[0] = STORED(of_cell * s.proposal * s.input * (1 - s.input));
        gates[units] = STORED(of_cell * s.old_cell * s.forget * (1 - s.forget));
        gates[2 * units] = STORED(of_cell * s.input * (1 - s.proposal * s.proposal));
        gates[3 * units] = STORED(head * squashed * s.output * (1 - s.output));
        args.of_old_cell[at] = STORED(of_cell * s.forget);
    }
}

typedef struct {
    Real reset, update, carried, old_hidden, proposal;
} Gru;

DEVICE Gru gru_at(const Stored *fresh, const Stored *carried, const Stored *old_hidden, Index at, Index units)
{
    const Index gate = first_gate(at, units, 3);
    Gru s = {gate_at(fresh, carried, gate, SIGMOID), gate_at(fresh, carried, gate + units, SIGMOID),
             LOAD(carried[gate + 2 * units]), LOAD(old_hidden[at]), 0};
    s.proposal = tanh(LOAD(fresh[gate + 2 * units]) + s.reset * s.carried);
    return s;
}

KERNEL(gru_step)
{
    EACH_ELEMENT(at, args.samples * args.units) {
        const Gru s = gru_at(args.fresh, args.carried, args.old_hidden, at, args.units);
        args.hidden[at] = STORED(s.proposal + s.update * (s.old_hidden - s.proposal));
    }
}

KERNEL(gru_step_backward)
{
    const Index units = args.units;
    EACH_ELEMENT(at, args.samples * units) {
        const Gru s = gru_at(args.fresh, args.carried, args.old_hidden, at, units);
        const Real head = LOAD(args.of_hidden[at]);
        const Real of_proposal = head * (1 - s.update) * (1 - s.proposal * s.proposal);
        const Real of_update = head * (s.old_hidden - s.proposal) * s.update * (1 - s.update);
        const Index gate = first_gate(at, units, 3);
        Stored *fresh = args.of_fresh + gate, *carried = args.of_carried + gate;
        fresh[0] = carried[0] = STORED(of_proposal * s.carried * s.reset * (1 - s.reset));
        fresh[units] = carried[units] = STORED(of_update);
        fresh[2 * units] = STORED(of_proposal);
        carried[2 * units] = STORED(of_proposal * s.reset);
        args.of_old_hidden[at] = STORED(head * s.update);
    }
}
