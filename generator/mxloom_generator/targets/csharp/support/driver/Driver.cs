using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;
using Library = MXLoom.Library;
using Log = MXLoom.Log;
using Scope = MXLoom.Scope;

/// <summary>Serves the driver protocol through the binding's public API.</summary>
internal sealed class Driver
{
    private readonly StreamReader input = new(Console.OpenStandardInput(), new UTF8Encoding(false));
    private readonly StreamWriter output = new(Console.OpenStandardOutput(), new UTF8Encoding(false));
    private readonly Registry objects = new();
    private readonly List<string> warnings = [];
    private readonly Reader reader;
    private readonly Writer writer;
    private readonly Forms forms;
    private TokenException? lastThrown;
    private int callbacks;

    private Driver() => (reader, writer, forms) = (new(objects, Invoke), new(objects), new(warnings));

    public static void Main()
    {
        var driver = new Driver();

        // Whatever the library prints must not get in among the messages, whose stream has its own descriptor.
        _ = Redirect(2, 1);
        Log.Warning += driver.warnings.Add;
        Log.Information += _ => { };
        JsonArray capabilities = ["callbacks", "scopes", "warnings", "collect", "cycles", "subclasses", "static_members", "no_rank_zero"];
        JsonArray forms = [.. Members.ByKey.Keys.Where(key => key.StartsWith("syntax.", StringComparison.Ordinal)).Select(key => JsonValue.Create(key))];
        driver.Send(new() { ["type"] = "hello", ["protocol"] = 1, ["language"] = "csharp", ["capabilities"] = capabilities, ["forms"] = forms });
        driver.Serve(nested: false);
    }

    [DllImport("libc", EntryPoint = "dup2")]
    private static extern int Redirect(int target, int descriptor);

    private static JsonObject Message(string type, string member, JsonNode? value) => new() { ["type"] = type, [member] = value };

    private void Send(JsonObject message)
    {
        message["warnings"] = writer.Write(warnings);
        warnings.Clear();
        output.Write(message.ToJsonString() + "\n");
        output.Flush();
    }

    /// <summary>Answers messages until one ends the innermost callback or scope.</summary>
    private JsonNode? Serve(bool nested)
    {
        while (input.ReadLine() is { } line)
        {
            JsonNode message = JsonNode.Parse(line)!;
            switch ((string?)message["type"])
            {
                case "return" when nested: return message["value"];
                case "throw" when nested: throw lastThrown = new TokenException((long)message["token"]!);
                default:
                    Send(Answer(message));
                    break;
            }
        }

        Environment.Exit(0);
        return null;
    }

    private JsonObject Answer(JsonNode message)
    {
        try
        {
            return Message("result", "value", (string?)message["type"] switch
            {
                "call" => Call(message),
                "drop" => Drop(message["objects"]!.AsArray()),
                "collect" => Collect(),
                var other => throw new InvalidOperationException($"unknown message {other}"),
            });
        }
        catch (TokenException error) when (error == lastThrown && error.StackTrace!.TrimStart().StartsWith("at Driver.Serve(", StringComparison.Ordinal))
        {
            return Message("thrown", "token", error.Token);
        }
        catch (UnrepresentableException error)
        {
            return Message("unrepresentable", "message", error.Message);
        }
        catch (Exception error)
        {
            return Members.ErrorKinds.TryGetValue(error.GetType(), out string? kind)
                ? Error(kind, error)
                : Message("fault", "message", error.ToString());
        }
    }

    private JsonObject Error(string kind, Exception error)
    {
        JsonObject message = new() { ["type"] = "error", ["kind"] = kind, ["message"] = error.Message };
        if (Members.ErrorFields.TryGetValue(kind, out string[]? names))
        {
            IEnumerable<PropertyInfo> fields = names.Select(name => error.GetType().GetProperty(name)!);
            message["fields"] = new JsonArray([.. fields.Select(field => writer.Write(field.GetValue(error), field.PropertyType))]);
        }

        return message;
    }

    private void Enter<T>(T given)
    {
        Send(Message("entered", "value", writer.Write(given, typeof(T))));
        Serve(nested: true);
    }

    private void Enter()
    {
        Send(new() { ["type"] = "entered" });
        Serve(nested: true);
    }

    /// <summary>By reflection, since only some bindings have the class <c>Managed</c>.</summary>
    private void Use(object managed)
    {
        Type[] given = managed.GetType().GetGenericArguments();
        Delegate block = given.Length == 0 ? new Action(Enter) : new Action<object>(Enter).Method.GetGenericMethodDefinition()
            .MakeGenericMethod(given).CreateDelegate(typeof(Action<>).MakeGenericType(given), this);
        managed.GetType().GetMethod("Use", [block.GetType()])!.Invoke(managed, BindingFlags.DoNotWrapExceptions, null, [block], null);
    }

    private JsonNode? Call(JsonNode message)
    {
        Member member = Members.ByKey[(string)message["function"]!];
        if (message["receiver"]?["overrides"] is JsonObject overrides)
        {
            return writer.Write(Subclass(member.Owner, overrides, member.Bind(message["args"]!.AsObject(), reader)));
        }

        object? receiver = reader.Read(member.Owner.IsAbstract ? typeof(object) : member.Owner, message["receiver"]);
        object? result = forms.Call(member, receiver, member.Bind(message["args"]!.AsObject(), reader), inCallback: callbacks > 0);
        if (result is not (null or MXLoom.RuntimeObject) && member.Result?.Name is "Managed" or "Managed`1")
        {
            Use(result);
            return null;
        }

        if (result is not Scope scope)
        {
            return writer.Write(result, member.Result);
        }

        using (scope)
        {
            Enter();
        }

        return null;
    }

    private object Subclass(Type parent, JsonObject overrides, object?[] arguments)
    {
        MethodInfo[] methods = [.. overrides.Select(each => (MethodInfo)Members.ByKey[each.Key].Method)];
        long[] numbers = [.. overrides.Select(each => (long)each.Value!["callback"]!)];
        return Subclasses.Construct(parent, methods, (at, args) => Invoke(numbers[at], args, methods[at]), arguments);
    }

    private JsonNode? Drop(JsonArray numbers)
    {
        foreach (JsonNode? number in numbers)
        {
            objects.Drop((long)number!);
        }

        return null;
    }

    private static JsonNode Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        return Library.LiveHandles();
    }

    private object? Invoke(long number, object?[] args, MethodInfo signature)
    {
        // An override is given its instance before the declared parameters.
        Type?[] declared = [.. signature.GetParameters().Select(each => each.ParameterType)];
        Type?[] types = [.. new Type?[args.Length - declared.Length], .. declared];
        JsonArray written = new([.. args.Zip(types, writer.Write)]);
        Send(new() { ["type"] = "invoke", ["callback"] = number, ["args"] = written });
        callbacks++;
        try
        {
            JsonNode? result = Serve(nested: true);
            return signature.ReturnType == typeof(void) ? null : reader.Read(signature.ReturnType, result);
        }
        finally
        {
            callbacks--;
        }
    }

    private sealed class TokenException(long token) : Exception
    {
        public long Token => token;
    }
}
