using System.Collections;
using System.Reflection;

namespace MXLoom.Interop;

/// <summary>One deep copy, of the runtime's objects and of the .NET objects that lead to them.</summary>
internal sealed class Copier
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly Func<object, object> Clone = typeof(object)
        .GetMethod(nameof(MemberwiseClone), BindingFlags.Instance | BindingFlags.NonPublic)!
        .CreateDelegate<Func<object, object>>();

    private readonly Dictionary<object, object> copies = new(ReferenceEqualityComparer.Instance);

    public object? Copy(object? value)
    {
        if (value is null || IsShared(value))
        {
            return value;
        }

        RuntimeHelpers.EnsureSufficientExecutionStack();
        return copies.GetValueOrDefault(value) ?? value switch
        {
            RuntimeObject original => CopyObject(original),
            Delegate function => function.Target is RuntimeObject owner && function.GetInvocationList().Length == 1
                ? Delegate.CreateDelegate(function.GetType(), Copy(owner), function.Method)
                : function,
            Array array => CopyArray(array),
            _ when value.GetType() is { IsGenericType: true } type && IsHashed(type.GetGenericTypeDefinition()) => CopyHashed(value, type),
            _ => CopyFields(value, copies[value] = Clone(value)),
        };
    }

    /// <summary>Constants, and owners of resources, which a second owner would release twice.</summary>
    private static bool IsShared(object value) =>
        value is string or Enum or MemberInfo or Assembly or Pointer or Thread or Task or WeakReference or (IDisposable and not RuntimeObject)
        || value.GetType().IsPrimitive
        || value.GetType().GetMethod("Finalize", BindingFlags.Instance | BindingFlags.NonPublic)?.DeclaringType is { } owner
            && owner != typeof(object) && value is not RuntimeObject;

    private static bool IsHashed(Type generic) => generic == typeof(Dictionary<,>) || generic == typeof(HashSet<>);

    private RuntimeObject CopyObject(RuntimeObject original)
    {
        object?[] parts = Calls.Call<object?[]>("host:take_apart", [original]);
        RuntimeObject copy = original.IsSubclass
            ? ((RuntimeObject)Clone(original)).AllocatedAs((string)parts[0]!)
            : Calls.Call<RuntimeObject>("host:allocate", [parts[0]]);
        copies[original] = copy;
        object?[] references = [.. ((object?[])parts[2]!).Select(Copy)];
        copy.Handle.ReportSize(Calls.Call<long>("host:restore", [copy, parts[1], references]));
        return (RuntimeObject)CopyFields(original, copy);
    }

    private Array CopyArray(Array original)
    {
        var copy = (Array)(copies[original] = original.Clone());
        if (original.GetType().GetElementType()!.IsPrimitive)
        {
            return copy;
        }

        var index = new int[original.Rank];
        for (long flat = 0; flat < original.LongLength; flat++)
        {
            long rest = flat;
            for (int axis = original.Rank - 1; axis >= 0; axis--)
            {
                (rest, long position) = Math.DivRem(rest, original.GetLength(axis));
                index[axis] = (int)position + original.GetLowerBound(axis);
            }

            copy.SetValue(Copy(original.GetValue(index)), index);
        }

        return copy;
    }

    /// <summary>A copied key has another hash code, so the table is filled anew.</summary>
    private object CopyHashed(object original, Type type)
    {
        object copy = copies[original] = Activator.CreateInstance(type, [type.GetProperty("Comparer")!.GetValue(original)])!;
        MethodInfo add = type.GetMethod("Add")!;
        foreach (object? item in (IEnumerable)original)
        {
            add.Invoke(copy, [.. (original is IDictionary ? Values.KeyAndValue(item) : [item]).Select(Copy)]);
        }

        return copy;
    }

    private object CopyFields(object original, object copy)
    {
        bool isWrapper = original is RuntimeObject;
        for (Type? type = original.GetType(); type is not null && !(isWrapper && type.Assembly == typeof(Copier).Assembly); type = type.BaseType)
        {
            foreach (FieldInfo field in type.GetFields(Declared).Where(field => !field.FieldType.IsPrimitive))
            {
                field.SetValue(copy, Copy(field.GetValue(original)));
            }
        }

        return copy;
    }
}
