/* Softmax along the last axis, and the gradient of its cross-entropy. */

KERNEL(softmax_rows)
{
    const Index length = args.length;
    EACH_ROW(row, args.rows) {
        const Stored *data = args.data + row * length;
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
            const Real result = args.logarithmic ? shifted - log(total) : exp(shifted) / total;
            args.output[row * length + at] = STORED(result);
        }
    }
}

KERNEL(softmax_rows_backward)
{
    const Index length = args.length;
    EACH_ROW(row, args.rows) {
        const Stored *gradient = args.gradient + row * length, *output = args.output + row * length;
        double part = 0;
        EACH_IN_ROW(at, length)
            part += LOAD(gradient[at]) * (args.logarithmic ? 1 : LOAD(output[at]));
        const Real total = (Real)block_sum(part);
        EACH_IN_ROW(at, length) {
            const Real head = LOAD(gradient[at]), y = LOAD(output[at]);
            const Real result = args.logarithmic ? head - exp(y) * total : y * (head - total);
            args.result[row * length + at] = STORED(result);
        }
    }
}

KERNEL(softmax_loss_backward)
{
    const Index classes = args.classes;
    EACH_ELEMENT(at, args.rows * classes) {
        const Real label = LOAD(args.labels[at / classes]);
        const int is_hit = label > -1 && label < (Real)classes && (Index)label == at % classes;
        const Real error = LOAD(args.probabilities[at]) - is_hit;
        args.result[at] = STORED(error / (Real)args.divisor * (Real)args.scale);
    }
}
