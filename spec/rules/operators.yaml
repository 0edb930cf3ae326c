title: Operators
position: 9
rules:
  OP-1:
    title: SoftmaxOutput
    text: >
      Its gradient is (p - onehot(label))·grad_scale/N, whatever the head gradient. N is 1, the
      batch size, or the number of labels not ignored. `multi_output` also divides by the positions
      in a sample, except under `valid`. Labels shaped like p give (p - label)·grad_scale. With
      `out_grad`, it is multiplied by the head gradient.
    difference: >
      MXNet's `out_grad` multiplies it by p instead.
  OP-2:
    title: Other losses
    text: >
      Regression outputs give (output - label)·grad_scale, or its sign for MAE, divided by the
      number of outputs in one sample. `MakeLoss` gives grad_scale, divided by the batch size if
      asked. None uses the head gradient.
  OP-3:
    title: Reshape's special values
    text: >
      0 copies a dimension, -1 infers one, -2 copies the rest, -3 merges two and -4 splits one. Each
      entry consumes input dimensions from the left, or from the right under `reverse`.
  OP-4:
    title: Pooling
    text: >
      The default is the maximum, with stride 1. Sizes round down, or up under `full`. A maximum
      ignores padding and sends its gradient to its first position. A mean counts padding by
      default, but not what `full` adds.
  OP-5:
    title: BatchNorm
    text: >
      Training normalizes by the batch's mean and biased variance, and updates the moving statistics
      by a tenth of the way towards them. Inference uses the moving statistics. By default eps is
      1e-3 and gamma is fixed at 1; Gluon's layer has 1e-5 and trains gamma.
  OP-6:
    title: When BatchNorm's moving statistics are updated
    text: >
      Once in each training forward pass. `fix_gamma` does not write to gamma.
    difference: >
      On the CPU, MXNet updates them during backward, and fills gamma with ones.
  OP-7:
    title: Results without axes
    text: >
      A reduction with no axes left has the shape (1). An empty `axis` reduces everything, and
      `exclude` reduces the axes that are not listed.
  OP-8:
    title: Types of results
    text: >
      Comparisons and argmax keep their input's dtype. `nd.array` makes float32 by default. Mixed
      dtypes are an error. Adding arrays broadcasts, and adding symbols does not.
  OP-9:
    title: Indices
    text: >
      Floats are truncated. Embedding and `take` clip to the range, and `one_hot` gives zeros
      outside it. A sparse Embedding gradient lists each row once, in order.
  OP-10:
    title: Contractions and default axes
    text: >
      `dot` contracts the last axis with the first. FullyConnected flattens all but axis 0 and
      multiplies by the transposed weight. Concat defaults to axis 1 and softmax to the last.
      Convolution does not flip its kernel.
  OP-11:
    title: Reshape keeps the size
    text: >
      A shape with a different number of elements fails in shape inference, as in EX-7.
    difference: >
      MXNet accepts it, and may corrupt memory.
  OP-12:
    title: A frozen weight's bias
    text: >
      FullyConnected computes the bias's gradient even if the weight needs none.
    difference: >
      MXNet with MKL-DNN does not, in float32.
  OP-13:
    title: Views and copies
    text: >
      The `reshape` method and indexing on axis 0 are views; `copy`, `copyto` and transposing copy.
      A smaller `reshape` is a value error, and `front_view` gives that view. A normal's scale is
      its standard deviation, and a seed repeats the draws.
  OP-14:
    title: Values and shapes
    text: >
      On arrays and in graphs, and under each of its names, an operator gives the outputs, dtypes,
      inferred shapes, states and gradients that MXNet gives.
  OP-15:
    title: Gradients are derivatives
    text: >
      Where an operator is smooth and is not a loss, its gradient agrees with finite differences.
  OP-16:
    title: Incompatible arguments
    text: >
      Incompatible shapes and settings are an error, on arrays and in graphs.
  OP-17:
    title: Random draws
    text: >
      Each sampler has MXNet's distribution, whether its parameters are numbers, arrays or symbols.
      A seed repeats the draws, but they are not those that MXNet makes from it.
  OP-18:
    title: Long sums
    text: >
      Sums, means, statistics and the sums in gradients keep their running totals in float64, over
      any axes, so their error does not grow with the number of terms.
  OP-19:
    title: Variable-length sequences
    text: >
      With `use_sequence_length`, a recurrent layer takes the lengths after its states. A sample's
      outputs past its length are zeros, and its last states are those at its length.
    difference: >
      MXNet rejects this on a CPU.
  OP-20:
    title: Sparse stays sparse
    text: >
      Results and bound gradients have the storage types that MXNet gives them. Arithmetic that
      keeps zeros, slices, sums and products read only the stored entries, forward and backward,
      so they work on arrays that would not fit in memory if they were dense.
  OP-21:
    title: NumPy's shapes
    text: >
      Under `np_shape`, or after `set_np_shape`, 0 is a length, the empty shape is that of a scalar,
      and -1 is an unknown length. Otherwise 0 and the empty shape mean unknown, and indexing that
      leaves no axes gives the shape (1).
  OP-22:
    title: Empty arrays and scalars
    text: >
      Arrays without elements, and arrays without axes, work in operators, gradients and files, and
      cross to the host and back with their shapes.
