using System.Collections.Concurrent;

namespace MXLoom.Interop;

/// <summary>A virtual member that the runtime calls if a user's subclass overrides it.</summary>
internal sealed record Hook(Type Owner, string Member, string Method, Func<RuntimeObject, object?[], object?> Run)
{
    private static readonly ConcurrentDictionary<Type, Dictionary<string, Hook>> Overrides = new();

    public static Dictionary<string, Hook> OverriddenBy(Type subclass) => Overrides.GetOrAdd(
        subclass, static type => Catalog.Hooks.Where(hook => hook.IsOverriddenBy(type)).ToDictionary(hook => hook.Member));

    private bool IsOverriddenBy(Type type) => type.GetMethods().Any(method =>
        method.Name == Method && method.DeclaringType != Owner && method.GetBaseDefinition().DeclaringType == Owner);
}
