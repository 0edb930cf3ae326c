namespace MXLoom;

public partial class Block
{
    /// <summary>Registers a part under the name that saved files use, and returns it.</summary>
    protected T Register<T>(string name, T block)
        where T : Block
    {
        RegisterChild(block, name);
        return block;
    }

    /// <summary>Registers a parameter under the name that saved files use, and returns it.</summary>
    protected Parameter Register(string name, Parameter parameter)
    {
        RegisterParameter(name, parameter);
        return parameter;
    }
}
