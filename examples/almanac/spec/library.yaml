library:
  name: almanac
  doc: A diary of the weather, with the types that existing Python libraries use.
  version: 1.0.0
  axis_order: kept

constants:
  FREEZING_POINT: {type: float, doc: In kelvins., runtime: readings.FREEZING_POINT}
  SEASONS: {type: list<string>, doc: Their names., runtime: readings.SEASONS}

errors:
  implausible:
    name: ImplausibleError
    parent: value
    doc: No thermometer shows that.
    fields:
      degrees: {type: float, doc: What was given.}
      limits: "tuple<int, int>"
  too_hot:
    name: TooHotError
    parent: implausible
    doc: It is above the upper limit.
    fields: {rejected: Reading}
