library:
  name: learn
  doc: Some of scikit-learn's estimators, metrics and small data sets.
  version: 1.0.0
  license: Apache-2.0
  wraps: sklearn
  requires: scikit-learn>=1.6
  axis_order: kept

errors:
  not_fitted:
    name: NotFittedError
    parent: value
    runtime: sklearn.exceptions.NotFittedError
    doc: The estimator has not seen any data yet.

enums:
  Solver: {doc: How a logistic regression is optimized., values: [lbfgs, newton-cg, newton-cholesky]}
  Criterion: {doc: How a tree rates a split., values: [gini, entropy]}
  Weighting: {doc: How much each neighbour's vote counts., values: [uniform, distance]}
  Seeding: {doc: How the first centres are chosen., values: [k-means++, random]}

unions:
  Step: {doc: One stage of a pipeline., of: [Transformer, Classifier]}

records:
  Dataset:
    doc: Samples with a class for each.
    fields:
      data: array<float64, 2>
      target: array<int64, 1>
      feature_names: list<string>
      target_names: list<string>

functions:
  load_iris: {doc: 150 flowers of three species., runtime: sklearn.datasets.load_iris, returns: Dataset}
  load_wine: {doc: 178 wines of three cultivars., runtime: sklearn.datasets.load_wine, returns: Dataset}
  accuracy_score:
    doc: The share of predictions that are right.
    runtime: sklearn.metrics.accuracy_score
    params: &two_labelings {y_true: "array<int64, 1>", y_pred: "array<int64, 1>"}
    returns: float
  confusion_matrix:
    doc: How often each class, in the rows, was taken for each class, in the columns.
    runtime: sklearn.metrics.confusion_matrix
    params: *two_labelings
    returns: array<int64, 2>
  mean_squared_error:
    doc: The mean of the squared differences.
    runtime: sklearn.metrics.mean_squared_error
    params: {y_true: "array<float64, 1>", y_pred: "array<float64, 1>"}
    returns: float
  cross_val_score:
    doc: The accuracy of a copy of the classifier on each fold that it was not fitted to.
    runtime: sklearn.model_selection.cross_val_score
    params: {estimator: Classifier, X: "array<float64, 2>", y: "array<int64, 1>", cv: {type: int, default: 5, min: 2}}
    returns: array<float64, 1>
  make_pipeline:
    doc: Chains transformers, and ends with a classifier.
    runtime: sklearn.pipeline.make_pipeline
    params: {steps: {type: list<Step>, variadic: true}}
    returns: Pipeline

interfaces:
  Classifier:
    doc: Learns to give each sample a class.
    methods:
      fit: {doc: Learns from samples in rows., params: &labelled {X: "array<float64, 2>", y: "array<int64, 1>"}, mutates: true}
      predict: {doc: The likeliest classes., params: &samples {X: "array<float64, 2>"}, returns: "array<int64, 1>"}
      predict_proba: {doc: The chance of each class., params: *samples, returns: "array<float64, 2>"}
      score: {doc: Its accuracy., params: *labelled, returns: float}
  Regressor:
    doc: Learns to give each sample a number.
    properties:
      coefficients: {type: "array<float64, 1>", runtime: coef_, doc: The weight of each feature.}
      intercept: {type: float, runtime: intercept_, doc: The prediction at the origin.}
    methods:
      fit: {doc: Learns from samples in rows., params: &measured {X: "array<float64, 2>", y: "array<float64, 1>"}, mutates: true}
      predict: {doc: A number for each sample., params: *samples, returns: "array<float64, 1>"}
      score: {doc: The share of the variance that it explains., params: *measured, returns: float}
  Transformer:
    doc: Learns to give samples other features.
    methods:
      fit: {doc: Learns from samples in rows., params: *samples, mutates: true}
      transform: {doc: The new features., params: *samples, returns: "array<float64, 2>"}
      inverse_transform: {doc: The nearest original features., params: *samples, returns: "array<float64, 2>"}

objects:
  LogisticRegression:
    doc: A linear classifier.
    runtime: sklearn.linear_model.LogisticRegression
    implements: [Classifier]
    constructor:
      params:
        strength: {type: float, default: 1, runtime: C, doc: Smaller values regularize more.}
        solver: Solver = lbfgs
        max_iter: {type: int, default: 100, min: 1, max: 10000}
    properties:
      classes: {type: "array<int64, 1>", runtime: classes_, doc: The classes that it has seen.}
  DecisionTreeClassifier:
    doc: A tree of thresholds.
    runtime: sklearn.tree.DecisionTreeClassifier
    implements: [Classifier]
    constructor:
      params: {criterion: Criterion = gini, max_depth: "int?", random_state: int = 0}
    properties:
      importances: {type: "array<float64, 1>", runtime: feature_importances_, doc: How much each feature helped.}
    methods:
      get_depth: {doc: The longest path from the root., returns: int}
  KNeighborsClassifier:
    doc: A vote among the nearest samples.
    runtime: sklearn.neighbors.KNeighborsClassifier
    implements: [Classifier]
    constructor:
      params: {n_neighbors: int = 5, weights: Weighting = uniform}
    attributes: [n_neighbors]
    methods:
      kneighbors:
        doc: "The distances to the nearest samples, and their rows, counted from 0."
        params: *samples
        returns: tuple<array<float64, 2>, array<int64, 2>>
  Pipeline:
    doc: Transformers and a classifier that are fitted as one.
    runtime: sklearn.pipeline.Pipeline
    implements: [Classifier]

  LinearRegression:
    doc: Least squares.
    runtime: sklearn.linear_model.LinearRegression
    implements: [Regressor]
    constructor: {params: {fit_intercept: bool = true}}
  Ridge:
    doc: Least squares with a penalty on large weights.
    runtime: sklearn.linear_model.Ridge
    implements: [Regressor]
    constructor: {params: {alpha: {type: float, default: 1, min: 0}, fit_intercept: bool = true}}
    attributes: [alpha]

  StandardScaler:
    doc: Gives each feature a mean of 0 and a variance of 1.
    runtime: sklearn.preprocessing.StandardScaler
    implements: [Transformer]
    constructor: {params: {with_mean: bool = true, with_std: bool = true}}
    properties:
      means: {type: "array<float64, 1>?", runtime: mean_, doc: What it subtracts.}
  PCA:
    doc: Keeps the directions in which the samples vary most.
    runtime: sklearn.decomposition.PCA
    implements: [Transformer]
    constructor: {params: {n_components: "int?", whiten: bool = false, random_state: int = 0}}
    properties:
      explained: {type: "array<float64, 1>", runtime: explained_variance_ratio_, doc: Each direction's share of the variance.}

  KMeans:
    doc: Groups samples around centres.
    runtime: sklearn.cluster.KMeans
    constructor:
      params: {n_clusters: int = 8, init: Seeding = k-means++, random_state: int = 0}
    properties:
      centres: {type: "array<float64, 2>", runtime: cluster_centers_, doc: One in each row.}
      inertia: {type: float, runtime: inertia_, doc: The sum of the squared distances to them.}
    methods:
      fit: {doc: Finds the centres., params: *samples, returns: KMeans, mutates: true}
      predict: {doc: "The nearest centres, counted from 0.", params: *samples, returns: "array<int64, 1>"}
