namespace MXLoom;

public partial class Context : IEquatable<Context>
{
    /// <summary>Whether both are the same device.</summary>
    public static bool operator ==(Context? left, Context? right) => Equals(left, right);

    /// <summary>Whether they are different devices.</summary>
    public static bool operator !=(Context? left, Context? right) => !Equals(left, right);

    /// <inheritdoc/>
    public bool Equals(Context? other) => Handle.DangerousGetHandle() == other?.Handle.DangerousGetHandle();

    /// <inheritdoc/>
    public override bool Equals(object? obj) => Equals(obj as Context);

    /// <inheritdoc/>
    public override int GetHashCode() => Handle.DangerousGetHandle().GetHashCode();
}
