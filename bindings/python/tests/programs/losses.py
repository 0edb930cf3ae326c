def main(mx, show, sample):
    nd, loss = mx.nd, mx.gluon.loss
    x, y, z = (
        nd.array(sample(4, 3) * 3),
        nd.array(sample(12).reshape(4, 3)),
        nd.array(sample(3, 4).T),
    )
    signs, bits, share = y.sign(), y > 0, y.softmax()
    weights, classes = nd.array([[1], [0], [2], [0.5]]), nd.array([0, 2, 1, 2])
    frames, text = nd.array(sample(2, 5, 4)), nd.array([[0, 1, 1], [2, -1, -1]])

    class Quartic(loss.Loss):
        def __init__(self):
            super().__init__(0.5, 0)

        def hybrid_forward(self, f, pred, label):
            return f.mean((pred - label) ** 4, axis=self._batch_axis, exclude=True) * self._weight

    cases = [
        (loss.L2Loss(), x, y.reshape(12)),
        (loss.L2Loss(3, 1), x, y, weights),
        (loss.L1Loss(), x, y, weights),
        (loss.HuberLoss(1.5, 2), x, y),
        (loss.HingeLoss(0.5), x, signs),
        (loss.SquaredHingeLoss(), x, signs, weights),
        (loss.LogisticLoss(), x, signs),
        (loss.LogisticLoss(label_format="binary"), x * 50, bits),
        (loss.SigmoidBCELoss(), x, bits),
        (loss.SigmoidBCELoss(), x, bits, weights, nd.array([[1, 2, 3]])),
        (loss.SigmoidBinaryCrossEntropyLoss(True), x.sigmoid(), bits),
        (loss.SigmoidBCELoss(True), x.sigmoid(), bits, weights, nd.array([[1, 2, 3]])),
        (loss.SoftmaxCELoss(), x, classes),
        (loss.SoftmaxCELoss(), x, classes.astype("int32"), weights),
        (loss.SoftmaxCrossEntropyLoss(0, batch_axis=1), x, nd.array([3, 0, 1])),
        (loss.SoftmaxCELoss(sparse_label=False, from_logits=True), x, share),
        (loss.KLDivLoss(), x, share),
        (loss.KLDivLoss(False, weight=2), x, share, weights),
        (loss.CTCLoss(), frames, text),
        (loss.CTCLoss("TNC", "TN", 2), frames.swapaxes(0, 1), text.T),
        (loss.CTCLoss(), frames, text.abs(), nd.array([5, 3]), nd.array([2, 1])),
        (loss.TripletLoss(2), x, y, z),
        (loss.PoissonNLLLoss(), x, y.abs() * 4),
        (loss.PoissonNLLLoss(from_logits=False), x.abs(), y.abs(), weights),
        (loss.CosineEmbeddingLoss(margin=-0.5), x, y, nd.array([1, -1, -1, 1])),
        (Quartic(), x, y),
    ]
    eager = [(loss.SDMLLoss(), x, y)]  # MXNet cannot hybridize it.
    for hybridized, chosen in ((False, cases + eager), (True, cases)):
        for block, pred, *rest in chosen:
            block.hybridize(hybridized)
            pred.attach_grad()
            with mx.autograd.record():
                value = block(pred, *rest)
            value.backward()
            show(block.name, value, pred.grad)
    show(loss.SigmoidBCELoss()(x, bits, None, nd.array([[1, 2, 3]])))
    show(loss.PoissonNLLLoss(compute_full=True)(x, y.abs() * 4))
