// Calls the pantry with every type of its spec. The argument names a file to write.
using System.Globalization;
using Pantry;

CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
Console.OutputEncoding = new System.Text.UTF8Encoding();

Console.WriteLine($"limits: {Kitchen.Tally(long.MaxValue)} {Kitchen.Tally(long.MinValue)} {Kitchen.Tally()}");
Console.WriteLine($"overflow: {Caught<InvalidValueException>(() => Kitchen.Tally(long.MaxValue, 1))}");
Console.WriteLine($"strings: [{Kitchen.Shout("")}] [{Kitchen.Shout("crème 寿司 🍮")}] [{Kitchen.Shout()}]");
Console.WriteLine($"keywords: {Kitchen.Case("wine")}; {Kitchen.Case(@class: "ale", lambda: 6, end: false, data: Unit.Value100G)}");
Console.WriteLine($"bytes: {string.Join(' ', Kitchen.Barcode([1, 0, 255]))}");
Console.WriteLine($"map: {Kitchen.Tag(new Dictionary<string, long> { ["year"] = 1999, ["jam"] = 2 })}");
Console.WriteLine($"any: {Kitchen.HandBack("seven")}");
using (Kitchen.Imperial())
{
    Console.Write($"scope: {Kitchen.Weigh(56.7)}");
}

Console.WriteLine($" {Kitchen.Weigh(56.7)}");
Console.WriteLine($"array: {string.Join(' ', (long[])Baking.Totals(new long[,] { { 1, 2, 3 }, { 4, 5, 6 } }, along: 0))}");
Console.WriteLine($"shape: {string.Join(' ', Baking.Cut((8, 9), pieces: [2, null]))}");

using var shelf = new Shelf("low", [new Item("egg", 2), new Item("flour", 9, Unit.Value100G, End: 30)]);
shelf.Put(new Item("sugar", 3, Unit.Cuillere));
shelf.Label = "top";
Item flour = shelf.Get(1)!;
Console.WriteLine($"optional: {flour.Name} {flour.End} {shelf.Get("egg")!.End?.ToString() ?? "nothing"} {shelf.Get("tea")?.Name ?? "nothing"}");
Console.WriteLine($"union: {shelf.Find("egg").AsItem().Name} {(shelf.Find("tea").AsBoolean() ? "other" : "?")}");
var (least, most) = shelf.Extremes();
Console.WriteLine($"records: {least.Name} {most.Name} {(shelf.ByName()["sugar"].Unit == Unit.Cuillere ? "cuillère" : "?")}");
Console.WriteLine($"callback: {string.Join(' ', shelf.Where(@if: item => item.Count > 2))}");
Console.WriteLine($"thrown: {Caught<OverflowException>(() => shelf.Where(_ => throw new OverflowException("burnt")))}");
string bound = Caught<InvalidValueException>(() => shelf.Take("egg", count: 0)).Contains("at least 1") ? "at least 1" : "?";
Console.WriteLine($"errors: {Caught<ShortageException>(() => shelf.Take("egg", 5))}; {Caught<ShortageException>(() => shelf.Take("caviar"))}; {bound}");
await shelf.SaveAsync(args[0]);
using FileStream saved = File.OpenRead(args[0]);
string absent = Caught<FileException>(() => Shelf.Load(args[0] + ".absent"));
Console.WriteLine($"file: {Shelf.Load(saved)}; {(absent.Contains("absent") ? "missing" : "?")}");
var fridge = new FridgeOptions { Label = "door", Degrees = 2.5, Items = [new Item("milk", 1)] }.Create();
Console.WriteLine($"subclass: {new Cook().Serve(fridge)}; {new Boiler().Serve(fridge)}; {fridge.Degrees}");

fridge.Degrees = 6.5;
Console.WriteLine($"attribute: {fridge.Degrees}");
fridge.Notes.Add("buy milk");
fridge.Prices["milk"] = 90;
string names = ((ICollection<string>)fridge.Names).IsReadOnly ? "names are fixed" : "?";
Console.WriteLine($"live: {fridge.Notes[0]}; {fridge.Prices["milk"]}; {names}");
var boaster = new Boaster(["very"]);
Console.WriteLine($"inherited: {boaster.Serve(fridge)}");
(fridge.Below, shelf.Below) = (shelf, fridge);
var (upper, lower, cook) = Copying.DeepCopyAll((fridge, shelf, boaster));
(fridge.Label, boaster.Words[0]) = ("emptied", "hardly");
string sharing = upper.Below == lower && lower.Below == upper ? "shared" : "?";
Console.WriteLine($"copy: {upper.Label} {lower.Label}; {sharing}; {cook.Serve(upper)}");
var loaded = Copying.FromBytes<IReadOnlyList<Shelf>>(Copying.ToBytes([upper, lower]));
Console.WriteLine($"bytes: {loaded[0].Label} {loaded[0].Notes[0]}; {(loaded[0].Below == loaded[1] ? "shared" : "?")}");

static string Caught<T>(Action action)
    where T : Exception
{
    try
    {
        action();
        return "no error";
    }
    catch (T error)
    {
        return error.Message;
    }
}

internal sealed class Boiler : Cook
{
    public override string Prepare(Item item) => $"boiled {item.Name}";
}

internal sealed class Boaster(List<string> words) : Cook
{
    public List<string> Words => words;

    public override string Prepare(Item item) => $"{words[0]} {base.Prepare(item)}";
}
