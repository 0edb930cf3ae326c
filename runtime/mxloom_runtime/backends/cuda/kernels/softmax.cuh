/* Softmax along the last axis, and the gradient of its cross-entropy. */

/* arrays: output, data. sizes: rows, their length, whether to give the logarithm. */
KERNEL(softmax_rows)
{
    const Index length = c.sizes[1];
    EACH_ROW(row, c.sizes[0]) {
        const Stored *data = c.arrays[1] + row * length;
        Real largest = -UNBOUNDED;
        double part = 0;
        EACH_IN_ROW(at, length)
            largest = maximum(largest, LOAD(data[at]));
        largest = block_maximum(largest);
        EACH_IN_ROW(at, length)
            part += exp(LOAD(data[at]) - largest);
        const Real total = (Real)block_sum(part);
        EACH_IN_ROW(at, length) {
            const Real shifted = LOAD(data[at]) - largest;
            const Real result = c.sizes[2] ? shifted - log(total) : exp(shifted) / total;
            c.arrays[0][row * length + at] = STORED(result);
        }
    }
}

/* arrays: result, head gradient, output. sizes: as above. */
KERNEL(softmax_rows_backward)
{
    const Index length = c.sizes[1];
    EACH_ROW(row, c.sizes[0]) {
        const Stored *gradient = c.arrays[1] + row * length, *output = c.arrays[2] + row * length;
        double part = 0;
        EACH_IN_ROW(at, length)
            part += LOAD(gradient[at]) * (c.sizes[2] ? 1 : LOAD(output[at]));
        const Real total = (Real)block_sum(part);
        EACH_IN_ROW(at, length) {
            const Real head = LOAD(gradient[at]), y = LOAD(output[at]);
            const Real result = c.sizes[2] ? head - exp(y) * total : y * (head - total);
            c.arrays[0][row * length + at] = STORED(result);
        }
    }
}

/* arrays: result, probabilities, class numbers. sizes: rows, classes. reals: divisor, scale. */
KERNEL(softmax_loss_backward)
{
    const Index classes = c.sizes[1];
    EACH_ELEMENT(at, c.sizes[0] * classes) {
        const Real label = LOAD(c.arrays[2][at / classes]);
        const int is_hit = label > -1 && label < (Real)classes && (Index)label == at % classes;
        const Real error = LOAD(c.arrays[1][at]) - is_hit;
        c.arrays[0][at] = STORED(error / (Real)c.reals[0] * (Real)c.reals[1]);
    }
}
