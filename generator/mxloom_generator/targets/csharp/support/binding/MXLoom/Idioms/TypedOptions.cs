using System.Reflection;

namespace MXLoom;

/// <summary>The choice of a class, with typed settings, in place of its name and a dictionary.</summary>
public abstract record TypedOptions
{
    private protected TypedOptions()
    {
    }

    internal abstract string ClassName { get; }

    /// <summary>A callee that is given a name can add settings that only it knows, such as the batch size.</summary>
    internal static object? NameOr(IWrapper? choice) => choice?.Content is TypedOptions options ? options.ClassName : choice;

    internal static IReadOnlyDictionary<string, object?>? SettingsOr(IWrapper? choice, IReadOnlyDictionary<string, object?>? given)
    {
        if (choice?.Content is not TypedOptions options)
        {
            return given;
        }

        return given is { Count: > 0 }
            ? throw Catalog.CreateException("value", $"set {given.Keys.First()} in the {options.GetType().Name}, not beside them")
            : options.Settings();
    }

    internal abstract RuntimeObject Build();

    private Dictionary<string, object?> Settings() => GetType().GetProperties()
        .Select(setting => (setting.GetCustomAttribute<SpecNameAttribute>()!.Name, Value: setting.GetValue(this)))
        .Where(setting => setting.Value is not null)
        .ToDictionary();
}
