import learn_bindings as learn

iris = learn.load_iris()
model = learn.make_pipeline(learn.StandardScaler(), learn.LogisticRegression(strength=10))
model.fit(iris.data, iris.target)
print(f"accuracy {model.score(iris.data, iris.target):.2f}")
print(iris.target_names[model.predict([[5.0, 3.4, 1.5, 0.2]])[0]])
try:
    learn.Ridge().predict(iris.data)
except learn.NotFittedError:
    print("not fitted")
