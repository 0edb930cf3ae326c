using System.Collections;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Nodes;
using Shape = MXLoom.Shape;

/// <summary>Turns the protocol's values into the static type of a parameter, as user code would.</summary>
internal sealed class Reader(Registry objects, Func<long, object?[], MethodInfo, object?> invoke)
{
    public static readonly Dictionary<string, Type> ElementTypes = new()
    {
        ["float32"] = typeof(float), ["float64"] = typeof(double), ["float16"] = typeof(Half), ["uint8"] = typeof(byte),
        ["int32"] = typeof(int), ["int8"] = typeof(sbyte), ["int64"] = typeof(long), ["bool"] = typeof(bool),
    };

    private static readonly object Misfit = new();

    public object? Read(Type type, JsonNode? node) => Fit(type, node) is var value && value == Misfit
        ? throw new UnrepresentableException($"{node?.ToJsonString()} is no {type.Name}")
        : value;

    private object? Fit(Type type, JsonNode? node)
    {
        if (node is null)
        {
            bool nullable = !type.IsValueType || Nullable.GetUnderlyingType(type) is not null;
            return nullable ? null : type.GetProperty("None")?.GetValue(null) ?? Fit(type, new JsonArray());
        }

        type = Nullable.GetUnderlyingType(type) ?? type;
        Type[] arguments = type.GetGenericArguments();
        if (type.Assembly == typeof(Shape).Assembly && (type.IsValueType ? !type.IsEnum : type.IsGenericType))
        {
            return Converted(type, node);
        }

        return node switch
        {
            JsonArray items when type == typeof(object) => List(typeof(object), items),
            JsonArray items when type.IsArray => List(type.GetElementType()!, items),
            JsonArray items when type.Name == typeof(IReadOnlyList<>).Name => List(arguments[0], items),
            JsonArray items when type.GetMethod("Deconstruct") is not null || type.IsAssignableTo(typeof(ITuple)) =>
                Record(type.GetConstructors()[0], items),
            JsonArray => Misfit,
            JsonObject map when map["map"] is JsonArray pairs => type == typeof(object)
                ? Map([typeof(object), typeof(object)], pairs)
                : arguments.Length == 2 ? Map(arguments, pairs) : Misfit,
            JsonObject callback when callback["callback"] is { } number =>
                type.IsAssignableTo(typeof(Delegate)) ? Closure(type, (long)number, Fit(typeof(object), callback["holds"])) : Misfit,
            _ => Scalar(type, Plain(node)),
        };
    }

    /// <summary>Uses the first implicit conversion whose source fits.</summary>
    private object? Converted(Type type, JsonNode node)
    {
        // Everything fits `object`, so that comes last.
        IEnumerable<MethodInfo> conversions = type.GetMethods().Where(each => each.Name == "op_Implicit");
        foreach (MethodInfo conversion in conversions.OrderBy(each => each.GetParameters()[0].ParameterType == typeof(object)))
        {
            Type source = conversion.GetParameters()[0].ParameterType;
            if (source != typeof(Index) && Fit(source, node) is var value && value != Misfit)
            {
                return conversion.Invoke(null, [value]);
            }
        }

        return Misfit;
    }

    private static object Scalar(Type type, object value) => value switch
    {
        _ when type.IsInstanceOfType(value) => value,
        long whole when type == typeof(double) => (double)whole,
        string name when type.IsEnum =>
            Members.EnumNames.FirstOrDefault(each => each.Key.GetType() == type && each.Value == name).Key ?? Misfit,
        _ => Misfit,
    };

    private object Plain(JsonNode node) => node.GetValueKind() switch
    {
        JsonValueKind.True or JsonValueKind.False => (bool)node,
        JsonValueKind.Number => (long)node,
        JsonValueKind.String => (string)node!,
        _ when node["object"] is { } number => objects[(long)number],
        _ when node["float"] is { } bits => BitConverter.Int64BitsToDouble(Convert.ToInt64((string)bits!, 16)),
        _ when node["time"] is { } time => DateTimeOffset.UnixEpoch.AddTicks((long)time * TimeSpan.TicksPerMicrosecond),
        _ when node["bytes"] is { } hex => Convert.FromHexString((string)hex!),
        _ => Elements(node),
    };

    private static Array Elements(JsonNode node)
    {
        long[] lengths = [.. node["shape"]!.AsArray().Select(length => (long)length!)];
        var array = Array.CreateInstance(ElementTypes[(string)node["array"]!], lengths);
        byte[] data = Convert.FromHexString((string)node["data"]!);
        data.CopyTo(MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), data.Length));
        return array;
    }

    private object List(Type itemType, JsonArray items)
    {
        var list = Array.CreateInstance(itemType, items.Count);
        for (int i = 0; i < items.Count; i++)
        {
            object? item = Fit(itemType, items[i]);
            if (item == Misfit)
            {
                return Misfit;
            }

            list.SetValue(item, i);
        }

        return list;
    }

    private object Record(ConstructorInfo constructor, JsonArray items)
    {
        object?[] fields = [.. constructor.GetParameters().Zip(items, (field, item) => Fit(field.ParameterType, item))];
        bool fits = items.Count == constructor.GetParameters().Length && fields.All(field => field != Misfit);
        return fits ? constructor.Invoke(fields) : Misfit;
    }

    private object Map(Type[] types, JsonArray pairs)
    {
        var map = (IDictionary)Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(types))!;
        foreach (JsonNode? pair in pairs)
        {
            var (key, value) = (Fit(types[0], pair![0]), Fit(types[1], pair[1]));
            if (key == Misfit || value == Misfit)
            {
                return Misfit;
            }

            map[key!] = value;
        }

        return map;
    }

    private Delegate Closure(Type type, long number, object? held)
    {
        MethodInfo signature = type.GetMethod("Invoke")!;
        ParameterExpression[] parameters = [.. signature.GetParameters().Select(each => Expression.Parameter(each.ParameterType))];
        Type result = signature.ReturnType == typeof(void) ? typeof(object) : signature.ReturnType;
        Func<object?[], object?> forward = args =>
        {
            GC.KeepAlive(held);
            return invoke(number, args, signature);
        };
        Expression args = Expression.NewArrayInit(typeof(object), parameters.Select(each => Expression.Convert(each, typeof(object))));
        Expression body = Expression.Convert(Expression.Invoke(Expression.Constant(forward), args), result);
        return Expression.Lambda(type, body, parameters).Compile(preferInterpretation: true);
    }
}
