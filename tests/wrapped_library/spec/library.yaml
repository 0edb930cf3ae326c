library: {name: orchard, doc: Trees and their fruit., version: 1.0.0, wraps: [orchard, zlib]}

errors:
  unripe: {name: TooEarlyError, doc: Nothing can be picked., runtime: orchard.UnripeError, fields: {waiting: int}}

enums:
  Ripeness: {doc: How far a fruit has come., values: [GREEN, RIPE], runtime: orchard.Ripeness}
  Season: {doc: A part of the year., values: [spring, summer, autumn]}

records:
  Fruit:
    doc: One fruit.
    runtime: orchard.Fruit
    fields: {name: string, grams: float = 100, ripeness: Ripeness = GREEN, marks: "list<string>?"}
  Plot: {doc: A place., runtime: orchard.Plot, fields: {row: int, column: int}}
  Weather: {doc: One day's., runtime: orchard.Weather, fields: {sunny: bool, degrees: int}}

unions:
  Weights: {doc: One or several., of: [float, array]}

constants:
  MONTHS: {type: list<string>, doc: When it blossoms., runtime: orchard.MONTHS}

interfaces:
  Named:
    doc: Has a name.
    runtime: orchard.Named
    methods:
      name: {doc: Its name., returns: string}

callbacks:
  Wanted: {doc: Chooses fruit., params: {fruit: Fruit}, returns: bool}

functions:
  plant: {doc: A new tree., runtime: orchard.plant, params: {variety: string, grafted: bool = false}, returns: Tree}
  between: {doc: Some numbers., runtime: orchard.between, params: {low: int, step: "int?"}, returns: list<int>}
  join_words:
    doc: Joins words.
    runtime: orchard.join
    params:
      first: string
      rest: {type: list<string>, variadic: true}
      separator: string?
    returns: string
  tally:
    doc: Writes out counts.
    runtime: orchard.tally
    params: {counts: {type: "map<string, int>", keywords: true}}
    returns: string
  varieties:
    doc: These names and one more.
    runtime: orchard.varieties
    params: {names: {type: list<string>, passed_as: builtins.set}}
    returns: list<string>
  heaviest: {doc: The heaviest., runtime: orchard.heaviest, params: {fruit: list<Fruit>}, returns: "Fruit?"}
  mean: {doc: A mean., runtime: orchard.mean, params: {grams: {type: array, runtime: weights}}, returns: float}
  sizes: {doc: The lengths., runtime: orchard.sizes, params: {weights: array}, returns: list<int>}
  harvest_log:
    doc: Adds to a file.
    runtime: orchard.harvest_log
    params: {file: {type: path, passed_as: pathlib.Path}, line: string}
    returns: int
  weighed: {doc: A count or sums., runtime: orchard.weighed, params: {weights: "array<float64>"}, returns: Weights}
  ring_dates: {doc: Endless., runtime: orchard.ring_dates, params: {first: timestamp}, returns: "iterator<tuple<int, timestamp>>"}
  guard: {doc: Of a class that the spec lacks., runtime: orchard.guard, returns: Named}
  encode: {doc: C's support code has this name too., runtime: orchard.encode, params: {by_plot: bool}, returns: any}
  local_noon: {doc: A time without a zone., runtime: orchard.local_noon, returns: any}
  planted: {doc: The same as a timestamp., runtime: orchard.local_noon, returns: timestamp}
  checksum: {doc: A CRC., runtime: zlib.crc32, params: {data: bytes, value: "int?"}, returns: int}

objects:
  Label:
    doc: A text that is an object too.
    runtime: orchard.Label
    methods:
      shouted: {doc: In capitals., returns: string}
  Basket:
    doc: Counts by name.
    runtime: orchard.Basket
    constructor: {}
    methods:
      put: {doc: Adds some., params: {name: string, count: int = 1}, returns: Basket}
      counts: {doc: What it holds., returns: "map<string, int>"}
      size: {doc: How many names it holds., runtime: __len__, returns: int}
  Tree:
    doc: Grows fruit.
    runtime: orchard.Tree
    constructor: {params: {variety: string, plot: "Plot?", season: Season = spring}}
    properties:
      plot: {type: Plot, doc: Where it stands.}
      season: {type: Season, settable: true, doc: The time of year.}
    methods:
      wild: {doc: A crab apple., static: true, returns: Tree}
      grow: {doc: Adds a fruit., params: {fruit: Fruit}, returns: Tree}
      ripen: {doc: A day passes., params: {weather: Weather}, returns: int}
      pick: {doc: Takes a fruit., params: {ripeness: Ripeness = RIPE}, returns: Fruit}
      count: {doc: Counts fruit., params: {wanted: Wanted}, returns: int}
      covered: {doc: Warms it for a block., returns: context<Plot>}
      label: {doc: Its name., returns: Label}
