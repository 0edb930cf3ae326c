using System.Collections;

namespace MXLoom;

public partial class DataIter : IEnumerable<DataBatch>
{
    /// <summary>An iterator that enumerates a sequence once for each epoch. The first batch gives the shapes.</summary>
    /// <param name="batches">A collection, a query or the result of an iterator method.</param>
    /// <param name="dataNames">A name for each of a batch's inputs. By default <c>data</c>.</param>
    /// <param name="labelNames">A name for each of its labels. By default <c>softmax_label</c>, if it has one.</param>
    public static DataIter From(IEnumerable<DataBatch> batches, Many<string>? dataNames = null, Many<string>? labelNames = null) =>
        new SequenceIter(batches ?? throw new ArgumentNullException(nameof(batches)), dataNames, labelNames);

    /// <summary>The rest of this epoch or, if nothing is left of it, the next one.</summary>
    public IEnumerator<DataBatch> GetEnumerator()
    {
        DataBatch? batch = Next();
        if (batch is null)
        {
            Reset();
            batch = Next();
        }

        for (; batch is not null; batch = Next())
        {
            yield return batch;
        }
    }

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    private sealed class SequenceIter : DataIter, IHostSubclass
    {
        private readonly IEnumerable<DataBatch> batches;
        private readonly object gate = new();
        private IEnumerator<DataBatch>? epoch;
        private DataBatch? peeked;

        public SequenceIter(IEnumerable<DataBatch> batches, Many<string>? dataNames, Many<string>? labelNames)
        {
            this.batches = batches;
            peeked = Start("the sequence has no batches");
            NDArray[] labels = peeked.Label?.ToArray() ?? [];
            ProvideData = Described(peeked.Data, dataNames ?? ["data"], nameof(dataNames));
            ProvideLabel = Described(labels, labelNames ?? (labels.Length > 0 ? ["softmax_label"] : []), nameof(labelNames));
            BatchSize = peeked.Data is [{ Shape: [long samples, ..] }, ..] ? samples : 0;
        }

        public override DataBatch? Next()
        {
            lock (gate)
            {
                (DataBatch? batch, peeked) = (peeked, null);
                return batch ?? (epoch is null ? Start("the sequence has no batches when it is enumerated again") : Advance());
            }
        }

        public override void Reset()
        {
            lock (gate)
            {
                // An epoch that has not begun is kept, so a sequence that can be read only once still gives one.
                if (peeked is null)
                {
                    epoch?.Dispose();
                    epoch = null;
                }
            }
        }

        protected override void Dispose(bool disposing)
        {
            epoch?.Dispose();
            base.Dispose(disposing);
        }

        private static InputDesc[] Described(IReadOnlyList<NDArray> arrays, Many<string> names, string parameter) =>
            arrays.Count == names.Count
                ? [.. names.Zip(arrays, (name, array) => (InputDesc)new DataDesc(name, array.Shape, array.DType))]
                : throw new InvalidValueException($"{parameter} has {names.Count} names, but the first batch has {arrays.Count} arrays");

        private DataBatch Start(string ifEmpty)
        {
            epoch = batches.GetEnumerator();
            return Advance() ?? throw new InvalidValueException(ifEmpty);
        }

        private DataBatch? Advance() =>
            epoch!.MoveNext() ? epoch.Current ?? throw new InvalidValueException("the sequence has null for a batch") : null;
    }
}
