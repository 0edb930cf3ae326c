using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json.Nodes;

/// <summary>A public member of the binding. Arguments that are not given take its own defaults.</summary>
internal sealed record Member(Type Owner, string Name, (string Spec, string Own)[] Renamed)
{
    private MethodBase? method;

    public MethodBase Method => method ??= Name == ".ctor"
        ? Owner.GetConstructors().Single()
        : Overloads(Name).Single(each => !Takes(each, typeof(Stream)) && !Takes(each, typeof(ReadOnlySpan<byte>)));

    public Type? Result => (Method as MethodInfo)?.ReturnType;

    public static bool Takes(MethodBase method, Type type) => method.GetParameters().Any(each => each.ParameterType == type);

    public IEnumerable<MethodInfo> Overloads(string name) =>
        Owner.GetMethods().Where(each => each.Name == name && each.DeclaringType == Owner && !each.IsGenericMethod);

    public object?[] Bind(JsonObject args, Reader reader)
    {
        var given = args.ToDictionary(
            pair => Renamed.FirstOrDefault(each => each.Spec == pair.Key).Own ?? pair.Key, pair => pair.Value);
        object?[] values = [.. Method.GetParameters().Select(parameter => given.Remove(parameter.Name!, out JsonNode? node)
            ? reader.Read(parameter.ParameterType, node)
            : parameter.IsDefined(typeof(CallerFilePathAttribute)) ? ThisFile()
            : parameter.HasDefaultValue ? Type.Missing : reader.Read(parameter.ParameterType, null))];
        return given.Count == 0 ? values : throw new UnrepresentableException($"{Name} has no {given.Keys.First()}");
    }

    public object? Call(object? receiver, object?[] values)
    {
        bool setsView = Name.StartsWith("set_", StringComparison.Ordinal)
            && values[0]?.GetType().Name.StartsWith("Live", StringComparison.Ordinal) == true;
        if (setsView && Owner.GetProperty(Name[4..])!.GetValue(receiver) is { } view)
        {
            Refill((dynamic)view, (dynamic)values[0]!);
            return null;
        }

        return Method is ConstructorInfo constructor
            ? constructor.Invoke(BindingFlags.DoNotWrapExceptions, null, values, null)
            : Method.Invoke(receiver, BindingFlags.DoNotWrapExceptions, null, values, null);
    }

    private static void Refill<T>(ICollection<T> view, ICollection<T> items)
    {
        view.Clear();
        foreach (T item in items)
        {
            view.Add(item);
        }
    }

    /// <summary>The compiler would fill this in, but reflection does not.</summary>
    private static string ThisFile([CallerFilePath] string file = "") => file;
}

internal sealed class UnrepresentableException(string message) : Exception(message);
