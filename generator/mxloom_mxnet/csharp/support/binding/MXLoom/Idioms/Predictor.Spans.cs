namespace MXLoom;

public partial class Predictor
{
    /// <summary>The output's elements for one batch, both in row-major order.</summary>
    /// <param name="data">The input's elements.</param>
    /// <param name="shape">The input's shape, whose first length is usually the number of samples.</param>
    public float[] Predict(ReadOnlySpan<float> data, Shape shape)
    {
        using NDArray output = OutputFor(data, shape);
        return output.ToArray<float>();
    }

    /// <summary>Writes the output's elements to the start of <paramref name="destination"/>, and returns its shape.</summary>
    public Shape Predict(ReadOnlySpan<float> data, Shape shape, Span<float> destination)
    {
        using NDArray output = OutputFor(data, shape);
        output.CopyTo(destination);
        return output.Shape;
    }

    /// <summary>Predicts on the thread pool. The token cancels a request that has not started yet.</summary>
    public Task<float[]> PredictAsync(ReadOnlyMemory<float> data, Shape shape, CancellationToken cancellationToken = default) =>
        Task.Run(() => Predict(data.Span, shape), cancellationToken);

    private unsafe NDArray OutputFor(ReadOnlySpan<float> data, Shape shape)
    {
        fixed (float* first = data)
        {
            return Calls.Call<NDArray>("Predictor.predict", [this, NDArray.Borrow(first, data.Length, shape)]);
        }
    }
}
