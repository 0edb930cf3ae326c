library:
  name: pantry
  doc: What is in the kitchen, and what can be made of it.
  version: 1.0.0
  license: Apache-2.0
  shorthand: kitchen

errors:
  shortage: {name: ShortageError, python_base: LookupError, doc: There is not enough of something.}
  empty: {name: EmptyError, parent: shortage, doc: There is none at all.}
