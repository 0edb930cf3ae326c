"""What `mx.rnn` does where MXNet is no judge, as it refuses the call or draws at random."""

import numpy as np
import pytest

import mxloom as mx
from mxloom import rnn


def test_a_cell_is_unrolled_over_new_variables():
    for settings, prefix in (({}, ""), ({"input_prefix": "in_"}, "in_")):
        outputs, _ = rnn.rnn_unroll(rnn.RNNCell(2), 2, **settings)
        names = [name for name in outputs[1].list_arguments() if name.endswith("data")]
        assert sorted(names) == [f"{prefix}t0_data", f"{prefix}t1_data"]
    outputs, _ = rnn.rnn_unroll(rnn.RNNCell(4), 2, mx.sym.var("x"))
    assert outputs[1].infer_shape(x=(3, 2, 1))[1] == [(3, 4)]


def test_a_convolutional_cell_may_have_its_channels_last():
    cell = rnn.ConvLSTMCell((1, 4, 5, 3), 2, conv_layout="NHWC")
    (state, _) = states = cell.begin_state(mx.sym.var, attr={"own": "kept"})
    shapes = cell(mx.sym.var("x"), states)[0].infer_shape(x=(1, 4, 5, 3))[1]
    assert shapes == [(1, 4, 5, 2)] and cell.state_shape == [(0, 4, 5, 2)] * 2
    assert (state.attr("own"), state.attr("__layout__")) == ("kept", "NHWC")


def test_the_directions_may_be_a_fused_cell_and_a_plain_one():
    cell = rnn.BidirectionalCell(rnn.FusedRNNCell(2), rnn.RNNCell(3))
    outputs, _ = cell.unroll(2, mx.sym.var("x"))
    assert mx.sym.Group(outputs).infer_shape(x=(4, 2, 1))[1] == [(4, 5)] * 2


def test_a_vector_without_input_weights_does_not_fit_a_fused_cell():
    with pytest.raises(AssertionError, match="3 values do not fit"):
        rnn.FusedRNNCell(1, mode="rnn_tanh", prefix="").unpack_weights(
            {"parameters": mx.nd.ones(3)}
        )


def test_a_checkpoint_is_saved_after_each_full_period(tmp_path):
    cell = rnn.DropoutCell(0)
    for prefix, period in (("a", 3), ("b", 0), ("c", 2.5)):
        for epoch in range(3):
            rnn.do_rnn_checkpoint(cell, str(tmp_path / prefix), period)(
                epoch, mx.sym.var("x"), {}, {}
            )
    saved = sorted(path.stem.replace("-000", "") for path in tmp_path.glob("*.params"))
    assert saved == ["a3", "b1", "b2", "b3", "c2"]
    assert rnn.load_rnn_checkpoint(cell, str(tmp_path / "a"), 3)[0].name == "x"


def test_the_unknown_token_gets_the_first_free_number():
    assert rnn.encode_sentences([["a", "b"]], {"b": 0}, unknown_token="?")[0] == [[1, 0]]


def test_sentences_that_fit_no_bucket_are_reported():
    with pytest.warns(UserWarning, match="^1 sentences are longer") as caught:
        rnn.BucketSentenceIter([[1], [2], [1, 2]], 1, [1])
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="no sentence fits"):
        rnn.BucketSentenceIter([], 1, [1])


@pytest.mark.filterwarnings("error")
def test_an_epoch_shuffles_the_buckets_and_the_sentences_in_each():
    mx.random.seed(0)
    sentences = [[n] * (1 + n // 12) for n in range(24)]
    batches = list(rnn.BucketSentenceIter(sentences, 2, dtype="int32"))
    keys, rows = [each.bucket_key for each in batches], [each.data[0].asnumpy() for each in batches]
    assert keys != sorted(keys) and any(abs(second - first).max() > 1 for first, second in rows)
    assert sorted(word for each in rows for word in each[:, 0]) == list(range(24))
    assert rows[0].dtype == np.int32
