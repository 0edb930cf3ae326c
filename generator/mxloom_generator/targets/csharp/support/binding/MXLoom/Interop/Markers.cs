namespace MXLoom.Interop;

/// <summary>Selects the constructor that makes a wrapper without calling the runtime.</summary>
internal readonly struct Blank;

/// <summary>A location in the user's code.</summary>
internal readonly record struct Origin(string? File, int Line)
{
    /// <summary>For operators, which cannot take caller attributes. It needs debug symbols.</summary>
    public static Origin FromStack()
    {
        var frame = new System.Diagnostics.StackTrace(fNeedFileInfo: true).GetFrames()
            .FirstOrDefault(each => each.GetMethod()?.Module != typeof(Origin).Module);
        return new(frame?.GetFileName(), frame?.GetFileLineNumber() ?? 0);
    }
}

/// <summary>A struct around another value. Null content is an argument that was left out.</summary>
internal interface IWrapper
{
    object? Content { get; }
}

/// <summary>A class of this assembly that overrides virtual members, as a user's subclass does.</summary>
internal interface IHostSubclass;

internal interface IRecord
{
    object?[] Fields { get; }
}

[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
internal sealed class SpecNameAttribute(string name) : Attribute
{
    public string Name => name;
}

[AttributeUsage(AttributeTargets.Struct)]
internal sealed class AlternativesAttribute(params Type[] types) : Attribute
{
    public Type[] Types => types;
}
