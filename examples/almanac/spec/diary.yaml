interfaces:
  Thermometer:
    doc: Anything that knows the temperature.
    runtime: diary.Thermometer
    properties:
      label: {type: string, doc: What it is called.}
    methods:
      measure: {doc: The temperature now., returns: float}

objects:
  Diary:
    doc: Readings, in the order of their entry.
    runtime: diary.Diary
    implements: [Thermometer]
    constructor: {}
    properties:
      is_open: {type: bool, doc: Whether a block has entered it.}
      pages: {type: int, doc: The number of readings., deprecated: Count the readings instead.}
    methods:
      note:
        doc: Enters a reading.
        params: {taken: timestamp, degrees: float}
        mutates: true
      readings: {doc: All of them., returns: iterator<Reading>, runtime: __iter__}
      extremes: {doc: The lowest and the highest reading., returns: "tuple<Reading, Reading>"}
      draft:
        doc: The readings that are entered in the block are dropped if it fails. It is given their number so far.
        returns: context<int>
      opened: {doc: Holds the diary open for a block., returns: context, runtime: __enter__}
  Dial:
    doc: It always shows the same.
    runtime: diary.Dial
    implements: [Thermometer]
    constructor: {params: {degrees: float}}

functions:
  warmest:
    doc: The one that shows most, or a spare of a class of its own if there is none.
    params: {thermometers: list<Thermometer>}
    returns: Thermometer
    runtime: diary.warmest
  days_from:
    doc: This moment, and the same time on each later day.
    params: {first: timestamp}
    returns: iterator<timestamp>
    runtime: diary.days_from
