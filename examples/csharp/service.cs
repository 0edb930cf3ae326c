// Serves a checkpoint over HTTP on the loopback address. All requests share one predictor.
//
//     mxloom run service.cs PREFIX [EPOCH [PORT]]
//     curl --json '{"shape": [1, 2], "data": [0, 1]}' http://127.0.0.1:PORT/predict
//
// It prints its address, and runs until Ctrl-C. Without a port it takes a free one.
using System.Net;
using Microsoft.AspNetCore.Builder;
using MXLoom;

const int MaxRequestBytes = 8 << 20;

ushort epoch = 0, port = 0;
if (args.Length is < 1 or > 3
    || (args.Length > 1 && !ushort.TryParse(args[1], out epoch))
    || (args.Length > 2 && !ushort.TryParse(args[2], out port)))
{
    Console.Error.WriteLine("usage: service.cs PREFIX [EPOCH [PORT]]");
    return 2;
}

using Predictor predictor = await Predictor.LoadAsync(args[0], epoch);

WebApplicationBuilder builder = WebApplication.CreateEmptyBuilder(new());
builder.Services.AddRoutingCore();
builder.WebHost.UseKestrelCore().ConfigureKestrel(server =>
{
    server.Listen(IPAddress.Loopback, port);
    server.Limits.MaxRequestBodySize = MaxRequestBytes;
});

await using WebApplication app = builder.Build();
app.MapPost("/predict", async (Batch batch, CancellationToken aborted) =>
{
    if (batch is not { Shape: not null, Data: not null })
    {
        return Results.BadRequest(new { error = "a request needs shape and data" });
    }

    try
    {
        return Results.Ok(new { output = await predictor.PredictAsync(batch.Data, batch.Shape, aborted) });
    }
    catch (MXNetException error)
    {
        return Results.BadRequest(new { error = error.Message });
    }
});

await app.StartAsync();
Console.WriteLine(app.Urls.Single());
await app.WaitForShutdownAsync();
return 0;

internal sealed record Batch(long[]? Shape, float[]? Data);
