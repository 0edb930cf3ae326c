// Uses each of the almanac's types.
using System.Globalization;
using Almanac;

CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
static string Shown(DateTimeOffset moment) => $"{moment.UtcDateTime:yyyy-MM-dd HH:mm:ss.fff}";
static string Listed<T>(IEnumerable<T> items, Func<T, string> shown) => string.Join(", ", items.Select(shown));

Console.WriteLine($"constants: {Api.FreezingPoint}, {Api.Seasons.Count} seasons");

var dawn = new DateTimeOffset(2031, 3, 1, 8, 30, 0, 250, TimeSpan.FromHours(2));
var diary = new Diary();
diary.Note(dawn, 4.5);
diary.Note(dawn.AddDays(1), -1.5);
Console.WriteLine($"iterator: {Listed(diary, each => $"{Shown(each.Taken)} {each.Degrees}")}");
Console.WriteLine($"endless iterator: {Shown(Api.DaysFrom(dawn).Skip(2).First())}");
Console.WriteLine($"callback with times: {Shown(Api.NextDue(dawn, last => last.AddHours(1)))}");

var (lowest, highest) = diary.Extremes();
Console.WriteLine($"tuple: {lowest.Degrees} to {highest.Degrees}");
var sums = Api.Tally([("hail", 2), ("rain", 7), ("hail", 3), ("rain", 101)]);
Console.WriteLine($"pairs: {Listed(sums, each => $"{each.Item1} {each.Item2} {each.Item3}")}");

long before = diary.Draft().Use(count =>
{
    diary.Note(dawn, 9);
    return count;
});
Console.WriteLine($"context: {before} before, kept {diary.Count()}");
try
{
    await diary.Draft().UseAsync(async () =>
    {
        await Task.Yield();
        diary.Note(dawn, 10);
        throw new TimeoutException("mine");
    });
}
catch (TimeoutException error)
{
    Console.WriteLine($"failed context: {error.Message}, kept {diary.Count()}");
}

string State() => diary.IsOpen ? "open" : "closed";
Console.WriteLine($"object as context: {diary.Opened().Use(State)} inside, {State()} after");

var north = new Region("north", [new("cape", [])], new Warden("Al", Deputy: new("Bo")));
Region isle = Api.InCapitals(new("isle", [north]));
north = isle.Parts[0];
Console.WriteLine($"recursive record: {isle.Name} > {north.Name} > {north.Parts[0].Name}, {north.Warden!.Deputy!.Name}");

double[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
double[] down = Api.Totals(grid), across = Api.Totals(grid, along: 1);
Console.WriteLine($"typed array: {string.Join(' ', down)} | {string.Join(' ', across)}");
var counted = (int[,])Api.Numbered((2, 3));
Console.WriteLine($"axis order: {counted.GetLength(0)} x {counted.GetLength(1)}, element {counted[0, 2]} ends the first row");
Console.WriteLine($"wet days: {Api.CountWetDays([0, 200])}");

IThermometer[] found = [Api.Warmest([diary, new Dial(30)]), Api.Warmest([diary, new Dial(0)]), Api.Warmest([])];
System.Diagnostics.Trace.Assert(ReferenceEquals(found[1], diary));
Console.WriteLine($"interface: {Listed(found, each => $"{each.Label} {each.Measure():F1}")}");

try
{
    diary.Note(dawn, 99);
}
catch (TooHotException error)
{
    var (low, high) = error.Limits;
    Console.WriteLine($"error fields: {error.Degrees:F1} outside {low} to {high}, at {Shown(error.Rejected.Taken)}");
}

Console.WriteLine($"deprecated: {Api.ToKelvin(1)}");
