"""Trains with the `d2l` package's helpers, on generated data.

It prints a JSON object with each model's loss before and after training.
"""

import json
import random
import sys
from contextlib import redirect_stdout

from d2l import mxnet as d2l
from mxnet import autograd, gluon, np, npx
from mxnet.gluon import nn
from mxnet.gluon.data.vision import transforms

WORDS = ["one", "two", "three", "four", "five", "six"]


class Stripes(d2l.FashionMNIST):
    """Noisy images in which the label says which rows are bright."""

    def __init__(self):
        d2l.DataModule.__init__(self, num_workers=2)
        self.batch_size = 32
        labels = np.random.randint(0, 4, 256).astype("int32")
        rows = (np.arange(28) / 7).astype("int32").reshape(1, 28, 1, 1)
        images = (rows == labels.reshape(-1, 1, 1, 1)) * 200 + np.random.rand(256, 28, 28, 1) * 50
        whole = gluon.data.ArrayDataset(images.astype("uint8"), labels.asnumpy())
        steps = transforms.Compose([transforms.Resize((28, 28)), transforms.ToTensor()])
        self.train, self.val = whole.transform_first(steps), whole.take(64).transform_first(steps)


class Counting(d2l.TimeMachine):
    def _download(self):
        return " ".join(WORDS * 30)


class Reversal(d2l.MTFraEng):
    def _download(self):
        sentences = [random.sample(WORDS, random.randint(1, 3)) for _ in range(200)]
        return "\n".join(f"{' '.join(s)}\t{' '.join(s[::-1])}" for s in sentences)


class Perceptron(d2l.Classifier):
    def __init__(self, lr):
        super().__init__()
        self.save_hyperparameters()
        self.net = nn.HybridSequential()
        self.net.add(nn.Dense(16, activation="relu"), nn.Dropout(0.1), nn.Dense(4))
        self.net.initialize()
        self.net.hybridize()


class AdamLeNet(d2l.LeNet):
    def configure_optimizers(self):
        return gluon.Trainer(self.parameters(), "adam", {"learning_rate": self.lr})


class AttendingDecoder(d2l.Decoder):
    """Embeds the target, and looks at the encoder's outputs through both kinds of attention."""

    def __init__(self, vocab_size):
        super().__init__()
        self.embedding, self.position = nn.Embedding(vocab_size, 16), d2l.PositionalEncoding(16, 0)
        self.additive = d2l.AdditiveAttention(8, 0)
        self.heads = d2l.MultiHeadAttention(16, 2, 0)
        self.output = nn.Dense(vocab_size, flatten=False)
        self.initialize()

    def init_state(self, encoded, valid_lens):
        return encoded, valid_lens

    def forward(self, tokens, state):
        encoded, valid_lens = state
        queries = self.position(self.embedding(tokens))
        seen = [each(queries, encoded, encoded, valid_lens) for each in (self.additive, self.heads)]
        return self.output(np.concatenate([queries, *seen], -1)), state


def loss_of(model, data):
    *inputs, labels = next(iter(data.val_dataloader()))
    assert type(labels) is np.ndarray
    return float(model.loss(model(*inputs), labels))


def fitted(model, data, epochs, **options):
    before = loss_of(model, data)
    model.board.display = False
    d2l.Trainer(max_epochs=epochs, **options).fit(model, data)
    return before, loss_of(model, data)


def regression():
    data = d2l.SyntheticRegressionData(np.array([2, -3.4]), 4.2, num_train=320, num_val=64)
    return fitted(d2l.LinearRegressionScratch(2, lr=0.1), data, 3)


def perceptron():
    return fitted(Perceptron(lr=0.1), Stripes(), 3)


def lenet():
    return fitted(AdamLeNet(lr=0.01, num_classes=4), Stripes(), 8)


def language_model(make):
    data = Counting(batch_size=32, num_steps=6, num_train=320, num_val=64)
    model = make(len(data.vocab))
    losses = fitted(model, data, 5, gradient_clip_val=1)
    assert len(model.predict("one t", 3, data.vocab, d2l.cpu())) == 8
    return losses


def rnn_from_scratch():
    return language_model(lambda n: d2l.RNNLMScratch(d2l.RNNScratch(n, 24, 0.1), n, lr=2))


def gru():
    return language_model(lambda n: d2l.RNNLM(d2l.GRU(24, 1), n, lr=4))


def transformer():
    data = Reversal(batch_size=32, num_steps=4, num_train=160, num_val=32)
    encoder = d2l.TransformerEncoder(len(data.src_vocab), 16, 32, 2, 1, 0.05)
    decoder = AttendingDecoder(len(data.tgt_vocab))
    model = d2l.Seq2Seq(encoder, decoder, data.tgt_vocab["<pad>"], lr=0.02)
    losses = fitted(model, data, 8, gradient_clip_val=1)
    tokens, _ = model.predict_step(data.build(["one two"], ["two one"]), d2l.cpu(), 3)
    assert tokens.shape == (1, 3)
    return losses


def masked_loss():
    net, loss = nn.Dense(3, flatten=False), d2l.MaskedSoftmaxCELoss()
    net.initialize()
    trainer = gluon.Trainer(net.collect_params(), "adam", {"learning_rate": 0.2})
    labels, lengths, totals = np.array([[0, 1, 2], [2, 1, 0]]), np.array([3, 2]), []
    for _ in range(15):
        with autograd.record():
            losses = loss(net(npx.one_hot(labels, 3)), labels, lengths)
        losses.backward()
        d2l.grad_clipping(net, 1)
        trainer.step(lengths.sum())
        totals.append(float(losses.sum()))
    return totals[0], totals[-1]


def refuse_download(*_, **__):
    raise OSError("this program must not download anything")


if __name__ == "__main__":
    d2l.requests.get = refuse_download
    npx.set_np()
    results = {}
    for program in (regression, perceptron, lenet, rnn_from_scratch, gru, transformer, masked_loss):
        random.seed(0)
        npx.random.seed(0)
        with redirect_stdout(sys.stderr):
            results[program.__name__] = program()
    print(json.dumps(results))
