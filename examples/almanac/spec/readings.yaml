records:
  Reading:
    doc: One measurement.
    fields: {taken: timestamp, degrees: float}
  Region:
    doc: A place, and the places in it.
    fields: {name: string, parts: list<Region>, warden: "Warden?"}
  Warden:
    doc: Someone who looks after a region.
    fields: {name: string, home: "Region?", deputy: "Warden?"}

callbacks:
  Clock:
    doc: Says when the reading after this one is due.
    params: {last: timestamp}
    returns: timestamp

functions:
  next_due:
    doc: Asks the clock.
    params: {last: timestamp, clock: Clock}
    returns: timestamp
    runtime: readings.next_due
  tally:
    doc: The sums of the amounts that have the same label, each with its number.
    params:
      amounts: list<tuple<string, int>>
      bounds: {type: "tuple<int, int>", default: [0, 100], doc: Amounts outside these are left out.}
    returns: list<tuple<string, int, int>>
    runtime: readings.tally
  in_capitals:
    doc: The same region, with every name in capitals.
    params: {region: Region}
    returns: Region
    runtime: readings.in_capitals
  totals:
    doc: The sums of a grid along one axis.
    params:
      grid: "array<float64, 2>"
      along: axis = 0
    returns: array<float64, 1>
    runtime: readings.totals
  numbered:
    doc: An array whose elements count up from 0, the last axis fastest.
    params: {shape: shape}
    returns: array<int32>
    runtime: readings.numbered
  count_wet_days:
    doc: How many elements are not 0.
    params: {rainfall: "array<uint8, 1>"}
    returns: int
    runtime: readings.count_wet_days
  to_kelvin:
    doc: Converts from degrees Celsius.
    deprecated: Add the freezing point instead.
    params: {degrees: float}
    returns: float
    runtime: readings.to_kelvin
