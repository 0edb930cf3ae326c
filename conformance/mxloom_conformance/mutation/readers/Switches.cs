using System.IO.MemoryMappedFiles;

/// <summary>Reads the switches in a mutated copy of the C# binding.</summary>
internal static class Switches
{
    private static readonly MemoryMappedViewAccessor View = MemoryMappedFile
        .CreateFromFile(Environment.GetEnvironmentVariable("MXLOOM_MUTANT_SWITCHES")!)
        .CreateViewAccessor();

    public static bool IsOn(int number)
    {
        View.Write((2 * number) + 1, true);
        return View.ReadBoolean(2 * number);
    }
}
