/* Rows of a table, chosen by ids of any dtype. */

/* The dtype is numbered as in parameter files. */
DEVICE Index row_of(const void *ids, Index at, Index dtype, Index rows)
{
    double id;
    switch (dtype) {
    case 0: id = ((const float *)ids)[at]; break;
    case 1: id = ((const double *)ids)[at]; break;
    case 2: id = from_half(((const unsigned short *)ids)[at]); break;
    case 4: id = ((const int *)ids)[at]; break;
    case 5: id = ((const signed char *)ids)[at]; break;
    case 6: id = (double)((const long long *)ids)[at]; break;
    default: id = ((const unsigned char *)ids)[at];
    }
    return clipped_index(id, rows);
}

KERNEL(embed)
{
    const Index width = args.width;
    EACH_ELEMENT(at, args.count * width)
        args.output[at] = args.table[row_of(args.ids, at / width, args.id_type, args.rows) * width + at % width];
}

KERNEL(embed_backward)
{
    const Index width = args.width;
    EACH_ELEMENT(at, args.count * width) {
        const Index row = row_of(args.ids, at / width, args.id_type, args.rows);
        const Real term = LOAD(args.gradient[at]);
        if (args.in_double)
            atomicAdd((double *)args.sums + row * width + at % width, (double)term);
        else
            atomicAdd((Real *)args.sums + row * width + at % width, term);
    }
}
