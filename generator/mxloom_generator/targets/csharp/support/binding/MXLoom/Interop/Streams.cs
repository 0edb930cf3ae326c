namespace MXLoom.Interop;

/// <summary>Lets a stream stand for bytes, or for a file by way of a private temporary one.</summary>
internal static class Streams
{
    public static byte[] ReadToEnd(Stream stream)
    {
        ArgumentNullException.ThrowIfNull(stream);
        using var bytes = new MemoryStream();
        stream.CopyTo(bytes);
        return bytes.ToArray();
    }

    public static void Reading(Stream stream, Action<string> read) => Reading(stream, path => Values.Nothing(() => read(path)));

    public static T Reading<T>(Stream stream, Func<string, T> read) => WithTemporaryPath(stream, path =>
    {
        using (FileStream file = File.Create(path))
        {
            stream.CopyTo(file);
        }

        return read(path);
    });

    public static void Writing(Stream stream, Action<string> write) => Writing(stream, path => Values.Nothing(() => write(path)));

    public static T Writing<T>(Stream stream, Func<string, T> write) => WithTemporaryPath(stream, path =>
    {
        T result = write(path);
        using FileStream file = File.OpenRead(path);
        file.CopyTo(stream);
        return result;
    });

    private static T WithTemporaryPath<T>(Stream stream, Func<string, T> use)
    {
        ArgumentNullException.ThrowIfNull(stream);
        DirectoryInfo folder = Directory.CreateTempSubdirectory("mxloom-");
        string path = Path.Combine(folder.FullName, "stream");
        try
        {
            return use(path);
        }
        catch (MXLoomException error)
            when (error.Message.Contains(path) && error.GetType().Assembly == typeof(Streams).Assembly)
        {
            // The caller has never heard of the temporary file.
            string message = error.Message.Replace(path, (stream as FileStream)?.Name ?? "the stream");
            throw (Exception)Activator.CreateInstance(error.GetType(), message)!;
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }
}
