import numpy as np


def main(mx, show, sample):
    nd, data = mx.nd, mx.gluon.data
    features, labels = sample(7, 2, 3), np.arange(7, dtype="int32")

    class Squares(data.Dataset):
        def __len__(self):
            return 5

        def __getitem__(self, idx):
            return np.full(2, idx**2, "float32"), np.float32(idx), idx

    class Backwards(data.Sampler):
        def __len__(self):
            return 3

        def __iter__(self):
            return iter([4, 2, 0])

    pairs = data.ArrayDataset(features, labels)
    datasets = [
        pairs,
        data.ArrayDataset(nd.array(features), nd.array(labels), list(range(7))),
        data.ArrayDataset(features),
        data.SimpleDataset([1.5, 2, 3]),
        Squares(),
        [(features[0], 1), (features[1], 2)],
        pairs.transform(lambda x, y: (x * y.astype("float32"), y, y)),
        pairs.transform_first(lambda x: nd.array(x).sum(axis=0), lazy=False),
        pairs.filter(lambda each: each[1] % 2 == 0),
        pairs.take(4),
        pairs.shard(3, 1),
    ]
    for dataset in datasets:
        loader = data.DataLoader(dataset, 3)
        show(len(dataset), dataset[1], len(loader), list(loader))
    for last_batch in ("keep", "discard", "rollover"):
        loader = data.DataLoader(pairs, 4, last_batch=last_batch)
        show([(len(loader), [y for _, y in loader]) for _ in range(3)])
    show(list(data.DataLoader(pairs, 2, sampler=Backwards())), list(data.SequentialSampler(2, 3)))
    show(list(data.DataLoader(pairs, batch_sampler=[[1], [6, 5]])))
    show(list(data.BatchSampler(Backwards(), 2)), len(data.BatchSampler(Backwards(), 2, "discard")))
    show(list(data.DataLoader(pairs, 4, batchify_fn=lambda some: nd.array([y for _, y in some]))))
    shuffled = [y.asnumpy() for _, y in data.DataLoader(pairs, 2, shuffle=True)]
    show(
        np.sort(np.concatenate(shuffled)),
        [y for _, y in Squares().take(2).transform(lambda *f: f[:2])],
    )

    np.savetxt("data.csv", features.reshape(7, 6), delimiter=",")
    np.savetxt("labels.csv", labels, "%d")
    np.savetxt("pairs.csv", np.arange(14).reshape(7, 2), "%d", ",")
    for settings in (
        {"label_csv": "labels.csv"},
        {"label_csv": "pairs.csv", "label_shape": (2,)},
        {"data_name": "x"},
    ):
        batches = mx.io.CSVIter(data_csv="data.csv", data_shape=(2, 3), batch_size=3, **settings)
        show(batches.provide_data, batches.provide_label)
        for _ in range(3):
            show([(batch.data[0].copy(), batch.label[0].copy(), batch.pad) for batch in batches])
            batches.reset()
    whole = mx.io.CSVIter(
        data_csv="pairs.csv", data_shape=(2,), batch_size=4, round_batch=False, dtype="int64"
    )
    for _ in range(2):
        show([(batch.data[0][: 4 - batch.pad].copy(), batch.pad) for batch in whole])
        whole.reset()
