/* Rows of a table, chosen by ids of any dtype. sizes: ids, the table's rows and columns, and the
   ids' dtype as parameter files number it. */

/* Truncated and clipped. A NaN is row 0. */
DEVICE Index row_of(const void *ids, Index at, const Index *sizes)
{
    double id;
    switch (sizes[3]) {
    case 0: id = ((const float *)ids)[at]; break;
    case 1: id = ((const double *)ids)[at]; break;
    case 2: id = from_half(((const unsigned short *)ids)[at]); break;
    case 4: id = ((const int *)ids)[at]; break;
    case 5: id = ((const signed char *)ids)[at]; break;
    case 6: id = (double)((const long long *)ids)[at]; break;
    default: id = ((const unsigned char *)ids)[at];
    }
    return id >= (double)sizes[1] ? sizes[1] - 1 : id > 0 ? (Index)id : 0;
}

/* arrays: output, ids, table. */
KERNEL(embed)
{
    const Index width = c.sizes[2];
    EACH_ELEMENT(at, c.sizes[0] * width)
        c.arrays[0][at] = c.arrays[2][row_of(c.arrays[1], at / width, c.sizes) * width + at % width];
}

/* arrays: head gradient, ids, and the table's gradient, which begins as zeros. It holds Real or,
   if the fifth size says so, double. */
KERNEL(embed_backward)
{
    const Index width = c.sizes[2];
    EACH_ELEMENT(at, c.sizes[0] * width) {
        const Index row = row_of(c.arrays[1], at / width, c.sizes);
        const Real term = LOAD(c.arrays[0][at]);
        if (c.sizes[4])
            atomicAdd((double *)c.arrays[2] + row * width + at % width, (double)term);
        else
            atomicAdd((Real *)c.arrays[2] + row * width + at % width, term);
    }
}
