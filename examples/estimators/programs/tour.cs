using Learn;

Dataset iris = Api.LoadIris();
using Pipeline model = Api.MakePipeline(new StandardScaler(), new LogisticRegression(strength: 10));
model.Fit(iris.Data, iris.Target);
Console.WriteLine(FormattableString.Invariant($"accuracy {model.Score(iris.Data, iris.Target):F2}"));
Console.WriteLine(iris.TargetNames[(int)model.Predict(new[,] { { 5.0, 3.4, 1.5, 0.2 } })[0]]);
try
{
    new Ridge().Predict(iris.Data);
}
catch (NotFittedException)
{
    Console.WriteLine("not fitted");
}
