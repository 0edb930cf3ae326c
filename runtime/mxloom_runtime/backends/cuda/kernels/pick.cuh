/* One element of each row, chosen by an index. */

KERNEL(pick_rows)
{
    EACH_ELEMENT(row, args.rows)
        args.output[row] = args.data[row * args.length + clipped_index(LOAD(args.indices[row]), args.length)];
}

KERNEL(pick_rows_backward)
{
    EACH_ELEMENT(at, args.rows * args.length) {
        const Index row = at / args.length;
        const int is_picked = clipped_index(LOAD(args.indices[row]), args.length) == at % args.length;
        args.result[at] = is_picked ? args.gradient[row] : STORED(0);
    }
}
