using System.Reflection;
using TypedOptions = MXLoom.TypedOptions;

/// <summary>Puts the suite's settings into typed options, wherever those can express them.</summary>
internal static class OptionRecords
{
    private static readonly Dictionary<string, Type> ByClass = typeof(TypedOptions).Assembly.GetExportedTypes()
        .Where(type => type.IsSubclassOf(typeof(TypedOptions)) && !type.IsAbstract)
        .ToDictionary(type => type.Name[..^"Options".Length], StringComparer.OrdinalIgnoreCase);

    public static object? Construct(Member member, object?[] values)
    {
        if (member.Method is not ConstructorInfo constructor)
        {
            return null;
        }

        var given = constructor.GetParameters().Zip(values, (parameter, value) => (parameter.Name!, value))
            .Where(each => each.value != Type.Missing);
        return Filled(member.Owner.Name, given) is { } options
            ? options.GetType().GetMethod("Create", BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly)!
                .Invoke(options, BindingFlags.DoNotWrapExceptions, null, [], null)
            : null;
    }

    /// <summary>Null if there is no such record, or if a setting has no property of its type.</summary>
    public static object? Filled(string cls, IEnumerable<(string Name, object? Value)> settings)
    {
        if (!ByClass.TryGetValue(cls, out Type? type))
        {
            return null;
        }

        object options = Activator.CreateInstance(type)!;
        foreach ((string name, object? value) in settings)
        {
            PropertyInfo? property = type.GetProperty(name.Replace("_", ""), BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase);
            if (property is null || !property.PropertyType.IsInstanceOfType(value))
            {
                return null;
            }

            property.SetValue(options, value);
        }

        return options;
    }
}
