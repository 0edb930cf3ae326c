using System.Collections;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.Json.Nodes;
using RuntimeObject = MXLoom.RuntimeObject;

/// <summary>The objects that the suite knows, by number.</summary>
internal sealed class Registry
{
    private readonly Dictionary<long, RuntimeObject> byNumber = [];
    private readonly Dictionary<RuntimeObject, long> numbers = new(ReferenceEqualityComparer.Instance);
    private long latest;

    public RuntimeObject this[long number] => byNumber[number];

    public long NumberOf(RuntimeObject target)
    {
        if (numbers.TryAdd(target, latest + 1))
        {
            byNumber[++latest] = target;
        }

        return numbers[target];
    }

    public void Drop(long number)
    {
        numbers.Remove(byNumber[number]);
        byNumber.Remove(number);
    }
}

/// <summary>Turns the binding's results into the protocol's values.</summary>
internal sealed class Writer(Registry objects)
{
    private const int MostItems = 64;

    /// <summary>A vector of numbers may be a list or an array; only its declared type tells.</summary>
    public JsonNode? Write(object? value, Type? declared = null) => value switch
    {
        null => null,
        bool flag => flag,
        long whole => whole,
        string text => text,
        double real => Tagged("float", BitConverter.DoubleToInt64Bits(real).ToString("x16", CultureInfo.InvariantCulture)),
        Enum member => Members.EnumNames[member],
        RuntimeObject target => Tagged("object", objects.NumberOf(target)),
        DateTimeOffset time => Tagged("time", (time - DateTimeOffset.UnixEpoch).Ticks / TimeSpan.TicksPerMicrosecond),
        Array array when declared == typeof(Array) => Elements(array),
        byte[] bytes when value.GetType() == typeof(byte[]) => Tagged("bytes", Hex(bytes)),
        Array array when declared is { IsArray: true } || (declared == typeof(object) && array is not object?[]) => Elements(array),
        ITuple tuple => new JsonArray([.. tuple.GetType().GetGenericArguments().Select((type, at) => Write(tuple[at], type))]),
        IDictionary map => Tagged("map", new JsonArray([.. map.Keys.Cast<object>().Select(key => new JsonArray(Write(key), Write(map[key], ItemOf(declared))))])),
        IEnumerable entries when value.GetType().Name == typeof(MXLoom.LiveDictionary<,>).Name =>
            Tagged("map", List(entries.Cast<dynamic>().Select(entry => new object?[] { entry.Key, entry.Value }))),
        IEnumerable items when declared?.Name == typeof(IEnumerable<>).Name => List(items.Cast<object?>().Take(MostItems), ItemOf(declared)),
        IEnumerable items => List(items, ItemOf(declared)),
        ValueType union => Write(
            union.GetType().GetProperty("Value")!.GetValue(union), union.GetType().GetMethod("AsArray")?.ReturnType),
        _ => new JsonArray([.. value.GetType().GetConstructors()[0].GetParameters()
            .Select(field => Write(value.GetType().GetProperty(field.Name!)!.GetValue(value), field.ParameterType))]),
    };

    private static Type? ItemOf(Type? container) =>
        container == typeof(object) ? container : container?.GetGenericArguments().LastOrDefault();

    private static JsonObject Tagged(string tag, JsonNode value) => new() { [tag] = value };

    private static string Hex(ReadOnlySpan<byte> bytes) => Convert.ToHexString(bytes).ToLowerInvariant();

    private JsonArray List(IEnumerable items, Type? declared = null) =>
        new([.. items.Cast<object?>().Select(item => Write(item, declared))]);

    private JsonObject Elements(Array array)
    {
        Type element = array.GetType().GetElementType()!;
        int size = array.Length * (element == typeof(bool) ? 1 : Marshal.SizeOf(element));
        return new()
        {
            ["array"] = Reader.ElementTypes.Single(each => each.Value == element).Key,
            ["shape"] = List(Enumerable.Range(0, array.Rank).Select(array.GetLongLength)),
            ["data"] = Hex(MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), size)),
        };
    }
}
