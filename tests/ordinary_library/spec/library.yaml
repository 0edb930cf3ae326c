library: {name: plain, doc: Python that was written without a thought of other languages., version: 0.0.1}

errors:
  unfitted: {name: NotFittedError, doc: It has seen no data.}

objects:
  Model:
    doc: Comes from another module than the spec names.
    runtime: models.Model
    constructor: {params: {}}
    methods:
      predict: {doc: Refuses., returns: float}
  Tuned:
    doc: Has its base's name in Python.
    extends: Model
    runtime: tuned.Model
    constructor: {params: {}}
    methods:
      predict_twice: {doc: Refuses., returns: float}
  Ratio:
    doc: Belongs to another package, under another name.
    runtime: models.Ratio
    properties:
      numerator: {type: int, doc: The upper number.}

functions:
  array_of: {doc: Evaluates it., params: {code: string}, returns: array, runtime: calls.evaluate}
  words_of: {doc: Evaluates it., params: {code: string}, returns: list<string>, runtime: calls.evaluate}
  value_of: {doc: Evaluates it., params: {code: string}, returns: any, runtime: calls.evaluate}
  shown: {doc: Shows it., params: {value: array}, returns: string, runtime: calls.shown}
  work: {doc: Warns and leaves work for the exit., params: {folder: path}, runtime: calls.work}
