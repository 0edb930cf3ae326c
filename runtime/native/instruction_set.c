/* Every kernel. This is compiled once for each instruction set, and TABLE names the result. */
#include "kernels/convolution.h"
#include "kernels/elementwise.h"
#include "kernels/normalization.h"
#include "kernels/pooling.h"
#include "kernels/product.h"
#include "kernels/softmax.h"

#include "generated/formulas.h"

#define NAMED(kernel) {#kernel, kernel}

const NamedKernel TABLE[] = {
    NAMED(activate),
    NAMED(activate_backward),
    NAMED(average_rows),
    NAMED(batch_statistics),
    NAMED(batch_norm_backward),
    NAMED(convolve),
    NAMED(convolve_backward_data),
    NAMED(convolve_backward_weight),
    NAMED(copy_to_all),
    NAMED(fold_normalization),
    NAMED(multiply_matrices),
    NAMED(pool),
    NAMED(pool_backward),
    NAMED(scale_channels),
    NAMED(softmax_rows),
    NAMED(softmax_loss_backward),
    NAMED(sum_arrays),
    NAMED(sum_channels),
    FORMULA_KERNELS
    {NULL, NULL},
};
