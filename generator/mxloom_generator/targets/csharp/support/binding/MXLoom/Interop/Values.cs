using System.Collections;
using System.Collections.Concurrent;
using System.Reflection;

namespace MXLoom.Interop;

/// <summary>Gives decoded values the static types of the binding.</summary>
internal static class Values
{
    public static readonly object Omitted = new();
    public static readonly object None = new();

    private const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;

    private static readonly object Misfit = new();
    private static readonly ConcurrentDictionary<Enum, object> Names = new();
    private static readonly ConcurrentDictionary<Type, bool> MapTypes = new();
    private static readonly ConcurrentDictionary<Type, Func<object, object?>> Converters = new();

    public static T To<T>(object? value)
    {
        object? converted = value is T && value is not object?[] ? value : Convert(typeof(T), value);
        if (value is null && converted == Misfit && typeof(T).GetProperty("None") is { } none)
        {
            return (T)none.GetValue(null)!;
        }

        return converted == Misfit
            ? throw new InvalidCastException($"The value is a {value?.GetType().Name}, not a {typeof(T).Name}.")
            : (T)converted!;
    }

    /// <summary>Runs an action where a result is expected.</summary>
    public static object? Nothing(Action action)
    {
        action();
        return null;
    }

    /// <summary>A number that was cast to the enum stays one, for the runtime to refuse.</summary>
    public static object NameOf(Enum member) => Names.GetOrAdd(member, static each =>
        each.GetType().GetField(each.ToString())?.GetCustomAttribute<SpecNameAttribute>()?.Name
        ?? (object)System.Convert.ToInt64(each, null));

    public static bool IsMap(Type type) => MapTypes.GetOrAdd(type, static each => each.GetInterfaces().Any(
        face => face.IsGenericType && face.GetGenericTypeDefinition() == typeof(IReadOnlyDictionary<,>)));

    public static object?[] KeyAndValue(object? pair) =>
        [pair!.GetType().GetProperty("Key")!.GetValue(pair), pair.GetType().GetProperty("Value")!.GetValue(pair)];

    private static object? Convert(Type type, object? value)
    {
        if (value is null)
        {
            return type.IsValueType && Nullable.GetUnderlyingType(type) is null ? Misfit : null;
        }

        type = Nullable.GetUnderlyingType(type) ?? type;
        if (value is TypedOptions options && type.IsAssignableTo(typeof(RuntimeObject)))
        {
            value = options.Build();
        }

        bool fits = type.IsInstanceOfType(value) && !(type == typeof(Array) && value is object?[]);
        return fits ? value : Converters.GetOrAdd(type, ConverterFor)(value is IWrapper wrapper ? wrapper.Content! : value);
    }

    private static Func<object, object?> ConverterFor(Type type)
    {
        Type? generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
        Type[] arguments = type.GetGenericArguments();
        if (type == typeof(double))
        {
            return value => value is long whole ? (double)whole : Misfit;
        }

        if (type.IsEnum)
        {
            var members = Enum.GetValues(type).Cast<Enum>().ToDictionary(NameOf);
            return value => members.GetValueOrDefault(value) ?? Misfit;
        }

        if (type == typeof(Shape))
        {
            return value => ListOf(typeof(long), value) is long[] lengths ? (Shape)lengths : Misfit;
        }

        if (generic == typeof(IReadOnlyList<>))
        {
            return value => ListOf(arguments[0], value);
        }

        if (generic == typeof(Many<>))
        {
            return value => Wrapped(type, ListOf(arguments[0], value is Array or IList ? value : new[] { value }));
        }

        if (generic == typeof(IReadOnlyDictionary<,>))
        {
            return value => MapOf(arguments, value);
        }

        if (type.GetCustomAttribute<AlternativesAttribute>() is { } union)
        {
            return value => Wrapped(type, union.Types.Select(each => Convert(each, value)).FirstOrDefault(each => each != Misfit, Misfit));
        }

        if (type == typeof(DateTimeOffset))
        {
            return value => value is string text ? DateTimeOffset.Parse(text, System.Globalization.CultureInfo.InvariantCulture) : Misfit;
        }

        bool hasFields = type.IsAssignableTo(typeof(IRecord)) || type.IsAssignableTo(typeof(ITuple));
        return hasFields ? value => RecordOf(type.GetConstructors()[0], value) : _ => Misfit;
    }

    private static object? Wrapped(Type type, object? content) =>
        content == Misfit ? Misfit : type.GetConstructors(Private).Single().Invoke([content]);

    private static object ListOf(Type itemType, object value)
    {
        if (value is not IEnumerable sequence || value is string or RuntimeObject or IDictionary)
        {
            return Misfit;
        }

        object?[] items = [.. sequence.Cast<object?>().Select(item => Convert(itemType, item))];
        if (items.Any(item => item == Misfit))
        {
            return Misfit;
        }

        var list = Array.CreateInstance(itemType, items.Length);
        for (int i = 0; i < items.Length; i++)
        {
            list.SetValue(items[i], i);
        }

        return list;
    }

    private static object MapOf(Type[] types, object value)
    {
        if (value is not IDictionary source)
        {
            return Misfit;
        }

        var map = (IDictionary)Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(types))!;
        foreach (DictionaryEntry entry in source)
        {
            var (key, item) = (Convert(types[0], entry.Key), Convert(types[1], entry.Value));
            if (key == Misfit || item == Misfit)
            {
                return Misfit;
            }

            map[key!] = item;
        }

        return map;
    }

    private static object RecordOf(ConstructorInfo constructor, object value)
    {
        ParameterInfo[] fields = constructor.GetParameters();
        if (value is not object?[] items || items.Length != fields.Length)
        {
            return Misfit;
        }

        object?[] converted = [.. fields.Zip(items, (field, item) => Convert(field.ParameterType, item))];
        return converted.Any(item => item == Misfit) ? Misfit : constructor.Invoke(converted);
    }
}
