import logging
import re
from collections import Counter
from pathlib import Path


def main(mx, show, sample):
    gluon, kit, text = mx.gluon, mx.gluon.contrib.estimator, mx.contrib.text
    dataset = gluon.data.ArrayDataset(sample(6, 2), mx.nd.array([0, 1, 2, 1, 0, 1]))
    loader, lines = gluon.data.DataLoader(dataset, batch_size=2), []

    class Collected(logging.Handler):
        def emit(self, record):
            lines.append(re.sub(r"[\d.]+s\b", "", record.getMessage()))

    def estimator(**settings):
        net = gluon.nn.Dense(3, in_units=2)
        net.initialize(mx.init.Constant(mx.nd.array(sample(3, 2))))
        trainer = gluon.Trainer(net.collect_params(), "adam", {"learning_rate": 0.1})
        made = kit.Estimator(net, gluon.loss.SoftmaxCELoss(), trainer=trainer, **settings)
        made.logger.handlers = [Collected()]
        return made

    first = estimator()
    handlers = [kit.LoggingHandler(2, first.train_metrics), kit.CheckpointHandler("saved")]
    first.fit(loader, loader, epochs=2, event_handlers=handlers)
    show([line for line in lines if "architecture" not in line])
    show([each.get() for each in first.train_metrics + first.val_metrics])
    second = estimator(train_metrics=mx.metric.Accuracy())
    resuming = kit.CheckpointHandler("saved", max_checkpoints=2, resume_from_checkpoint=True)
    second.fit(loader, epochs=3, event_handlers=resuming)
    show(second.net.weight.data(), [each.name for each in second.train_metrics])
    show(sorted(path.name for path in Path("saved").glob("*epoch2*")))
    stopper = kit.EarlyStoppingHandler(first.train_metrics[1], 10, 2, "min")
    first.fit(loader, batches=100, event_handlers=stopper)
    show(stopper.stopped_epoch, first.net.weight.data())

    counts = text.utils.count_tokens_from_str("b a B\nc a", to_lower=True)
    vocabulary = text.vocab.Vocabulary(counts + Counter("z"), 3, reserved_tokens=["<pad>"])
    show(vocabulary.idx_to_token, vocabulary.to_indices(["a", "q"]), vocabulary.to_tokens(2))
    Path("vectors.txt").write_text("2 2\na 1 2\nc 3 4\n")
    own = text.embedding.CustomEmbedding("vectors.txt", init_unknown_vec=mx.nd.ones)
    own.update_token_vectors("c", mx.nd.array([5, 6]))
    show(own.get_vecs_by_tokens(["A", "c", "q"], lower_case_backup=True), own.vec_len)
    show(text.embedding.CompositeEmbedding(vocabulary, [own, own]).idx_to_vec)
    show(text.embedding.get_pretrained_file_names())
