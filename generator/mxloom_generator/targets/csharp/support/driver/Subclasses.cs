using System.Reflection;
using System.Reflection.Emit;
using Dispatch = System.Func<int, object?[], object?>;

/// <summary>Emits the classes that a user would write, each overriding exactly the methods that the suite lists.</summary>
internal static class Subclasses
{
    private static readonly ModuleBuilder Module = AssemblyBuilder
        .DefineDynamicAssembly(new AssemblyName("Driven"), AssemblyBuilderAccess.Run)
        .DefineDynamicModule("Driven");

    private static readonly Dictionary<string, Type> Emitted = [];

    /// <summary>Each override hands <paramref name="dispatch"/> its position, then the instance and its arguments.</summary>
    public static object Construct(Type parent, MethodInfo[] methods, Dispatch dispatch, object?[] arguments)
    {
        string outline = $"{parent}: {string.Join(", ", methods.Select(method => method.Name))}";
        if (!Emitted.TryGetValue(outline, out Type? subclass))
        {
            Emitted[outline] = subclass = Emit(parent, methods);
        }

        // The emitted constructor has no defaults of its own.
        IEnumerable<object?> completed = parent.GetConstructors().Single().GetParameters()
            .Zip(arguments, (parameter, value) => value == Type.Missing ? parameter.DefaultValue : value);
        return subclass.GetConstructors().Single().Invoke(BindingFlags.DoNotWrapExceptions, null, [dispatch, .. completed], null);
    }

    private static Type Emit(Type parent, MethodInfo[] methods)
    {
        TypeBuilder subclass = Module.DefineType($"Driven{parent.Name}{Emitted.Count}", TypeAttributes.Public, parent);
        FieldInfo dispatch = subclass.DefineField("dispatch", typeof(Dispatch), FieldAttributes.Private);
        EmitConstructor(subclass, parent.GetConstructors().Single(), dispatch);
        for (int position = 0; position < methods.Length; position++)
        {
            EmitOverride(subclass, methods[position], position, dispatch);
        }

        return subclass.CreateType();
    }

    private static Type[] ParameterTypes(MethodBase method) => [.. method.GetParameters().Select(each => each.ParameterType)];

    private static void EmitConstructor(TypeBuilder subclass, ConstructorInfo inherited, FieldInfo dispatch)
    {
        Type[] types = [typeof(Dispatch), .. ParameterTypes(inherited)];
        ILGenerator code = subclass.DefineConstructor(MethodAttributes.Public, CallingConventions.Standard, types).GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Stfld, dispatch);
        code.Emit(OpCodes.Ldarg_0);
        for (short argument = 2; argument <= types.Length; argument++)
        {
            code.Emit(OpCodes.Ldarg, argument);
        }

        code.Emit(OpCodes.Call, inherited);
        code.Emit(OpCodes.Ret);
    }

    private static void EmitOverride(TypeBuilder subclass, MethodInfo method, int position, FieldInfo dispatch)
    {
        MethodAttributes attributes = method.Attributes & ~MethodAttributes.NewSlot;
        ILGenerator code = subclass.DefineMethod(method.Name, attributes, method.ReturnType, ParameterTypes(method)).GetILGenerator();
        Type[] types = [typeof(object), .. ParameterTypes(method)];
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldfld, dispatch);
        code.Emit(OpCodes.Ldc_I4, position);
        code.Emit(OpCodes.Ldc_I4, types.Length);
        code.Emit(OpCodes.Newarr, typeof(object));
        for (short argument = 0; argument < types.Length; argument++)
        {
            code.Emit(OpCodes.Dup);
            code.Emit(OpCodes.Ldc_I4, (int)argument);
            code.Emit(OpCodes.Ldarg, argument);
            code.Emit(OpCodes.Box, types[argument]);
            code.Emit(OpCodes.Stelem_Ref);
        }

        code.Emit(OpCodes.Callvirt, typeof(Dispatch).GetMethod("Invoke")!);
        if (method.ReturnType == typeof(void))
        {
            code.Emit(OpCodes.Pop);
        }
        else
        {
            code.Emit(OpCodes.Unbox_Any, method.ReturnType);
        }

        code.Emit(OpCodes.Ret);
    }
}
