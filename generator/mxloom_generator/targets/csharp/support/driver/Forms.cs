using System.Linq.Expressions;
using System.Reflection;

/// <summary>Makes the suite's calls through the forms that only C# has. Each form calls the plain one in turn.</summary>
internal sealed partial class Forms(List<string> warnings)
{
    private static readonly CancellationTokenSource NeverCancelled = new();

    private readonly Dictionary<Member, Overloads> known = [];

    public object? Call(Member member, object? receiver, object?[] values, bool inCallback)
    {
        if (!known.TryGetValue(member, out Overloads? forms))
        {
            known[member] = forms = new(
                member.Overloads($"{member.Name}Async").SingleOrDefault(),
                member.Overloads(member.Name).SingleOrDefault(each => Member.Takes(each, typeof(ReadOnlySpan<byte>))),
                member.Overloads(member.Name).SingleOrDefault(each => Member.Takes(each, typeof(Stream))));
        }

        try
        {
            // Reflection writes the defaults into the array that it is given.
            return CallOne(member, forms, receiver, [.. values], inCallback);
        }
        catch (Exception shown) when (shown.Message.StartsWith("a dry run of ", StringComparison.Ordinal))
        {
            RepeatDryRun(member, forms, receiver, values, shown.Message);
            throw;
        }
    }

    /// <summary>Each form declares the defaults anew, and must send the same arguments.</summary>
    private static void RepeatDryRun(Member member, Overloads forms, object? receiver, object?[] values, string shown)
    {
        void Require(string expected, Action call)
        {
            string actual = "a result";
            try
            {
                call();
            }
            catch (Exception error)
            {
                actual = error.Message;
            }

            if (actual != expected)
            {
                throw new InvalidDataException($"one form of {member.Name} gives {actual}, and another {expected}");
            }
        }

        if (forms.Async is not null || member.Method is ConstructorInfo)
        {
            Require(shown, () => member.Call(receiver, [.. values]));
        }

        if (forms is { Span: not null, Stream: not null })
        {
            Require(shown, () => WithSpans(forms.Span, receiver, values));
            Require(shown, () => WithStreams(forms.Stream, receiver, values));
        }
        else if (forms.Stream is not null)
        {
            string renamed = shown.Replace($"\"{values[0]}\"", "\"the stream\"");
            Require(renamed, () => Invoke(forms.Stream, receiver, [new MemoryStream(), .. values[1..]]));
        }
    }

    private object? CallOne(Member member, Overloads forms, object? receiver, object?[] values, bool inCallback)
    {
        if (OptionRecords.Construct(member, values) is { } made)
        {
            return made;
        }

        Prepare(member, values);

        // A callback's thread holds the locks, which a task's thread would wait for.
        if (forms.Async is not null && !inCallback)
        {
            var task = (Task)Invoke(forms.Async, receiver, [.. values, NeverCancelled.Token])!;
            task.GetAwaiter().GetResult();
            object? outcome = forms.Async.ReturnType.GetProperty("Result")?.GetValue(task);
            Check(receiver, values, outcome);
            return outcome;
        }

        if (forms is { Span: not null, Stream: not null } && values.OfType<byte[]>().FirstOrDefault() is { } bytes)
        {
            // The length chooses, so that a replay makes the same call.
            return bytes.Length % 2 == 0 ? WithSpans(forms.Span, receiver, values) : WithStreams(forms.Stream, receiver, values);
        }

        object? result = member.Call(receiver, [.. values]);
        if (forms.Stream is not null && values[0] is string path && IsBuiltIn(receiver) && IsSettled(path))
        {
            // The rules speak of files, so the stream comes second, and must give the same.
            Quietly(() => result = RepeatWithStream(member, forms.Stream, receiver, path, values[1..]));
        }

        return result;
    }

    /// <summary>Lets a plug-in put arguments in forms of its own.</summary>
    static partial void Prepare(Member member, object?[] values);

    /// <summary>Lets a plug-in repeat an asynchronous call in forms of its own.</summary>
    partial void Check(object? receiver, object?[] values, object? outcome);

    private static bool IsBuiltIn(object? receiver) => receiver is null || receiver.GetType().Assembly == typeof(MXLoom.Shape).Assembly;

    /// <summary>A regular file, beside which no interrupted save has left a newer version.</summary>
    private static bool IsSettled(string path) =>
        new FileInfo(path) is { Exists: true, Length: > 0 } file && !file.Directory!.EnumerateDirectories(".mxloom*").Any();

    private static object? Invoke(MethodInfo method, object? receiver, object?[] values) =>
        method.Invoke(receiver, BindingFlags.DoNotWrapExceptions, null, values, null);

    private static object? WithStreams(MethodInfo method, object? receiver, object?[] values) =>
        Invoke(method, receiver, [.. values.Select(each => each is byte[] data ? new MemoryStream(data) : each)]);

    /// <summary>Reflection cannot box a span, but a compiled expression can pass one.</summary>
    private static object? WithSpans(MethodInfo method, object? receiver, object?[] values)
    {
        IEnumerable<Expression> arguments = method.GetParameters().Zip(values, (parameter, value) =>
            (value == Type.Missing ? parameter.DefaultValue : value) is { } given
                ? Expression.Convert(Expression.Constant(given), parameter.ParameterType)
                : (Expression)Expression.Default(parameter.ParameterType));
        Expression call = Expression.Call(receiver is null ? null : Expression.Constant(receiver), method, arguments);
        Expression boxed = call.Type == typeof(void) ? Expression.Block(call, Expression.Constant(null)) : Expression.Convert(call, typeof(object));
        return Expression.Lambda<Func<object?>>(boxed).Compile()();
    }

    private static object? RepeatWithStream(Member member, MethodInfo method, object? receiver, string path, object?[] others)
    {
        byte[] contents = File.ReadAllBytes(path);
        bool saves = Members.WritingFiles.Contains(member);
        using MemoryStream stream = saves ? new() : new(contents);
        object? result = Invoke(method, receiver, [stream, .. others]);
        return stream.ToArray().AsSpan().SequenceEqual(contents)
            ? result
            : throw new InvalidDataException($"{method.Name} wrote other bytes to a stream than to {path}");
    }

    /// <summary>The suite counts warnings, and a repeated call would give them twice.</summary>
    private void Quietly(Action repeat)
    {
        int before = warnings.Count;
        repeat();
        warnings.RemoveRange(before, warnings.Count - before);
    }

    private sealed record Overloads(MethodInfo? Async, MethodInfo? Span, MethodInfo? Stream);
}
