using Learn, Printf

iris = load_iris()
model = make_pipeline(StandardScaler(), LogisticRegression(strength=10))
fit!(model, iris.data, iris.target)
@printf "accuracy %.2f\n" score(model, iris.data, iris.target)
println(iris.target_names[only(predict(model, [5.0 3.4 1.5 0.2])) + 1])
try
    predict(Ridge(), iris.data)
catch error
    error isa NotFittedError && println("not fitted")
end
