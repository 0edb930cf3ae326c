enums:
  Unit: {doc: What a count counts., values: [piece, default, 100 g, cuillère]}

records:
  Item:
    doc: Something to eat.
    fields: {name: string, count: int, unit: Unit = piece, end: "int?"}
  Extremes:
    doc: The scarcest item and the most plentiful.
    fields: {least: Item, most: Item}

unions:
  Which: {doc: An item's position or its name., of: [index, string]}
  Finding: {doc: "An item, or whether the shelf has anything else.", of: [Item, bool]}

callbacks:
  Filter:
    doc: Says whether an item is wanted.
    params: {item: Item}
    returns: bool

objects:
  Shelf:
    doc: Items, in the order in which they came.
    runtime: shelves.Shelf
    options: true
    copyable: true
    constructor:
      params: {label: string, items: "list<Item> = []"}
    properties:
      label: {type: string, settable: true, doc: What is written on it.}
      notes: {type: list<string>, live: true, doc: What is pinned to it.}
      prices: {type: "map<string, int>", live: true, doc: "What its items cost, in cents."}
      names: {type: list<string>, doc: The names of its items.}
      below: {type: "Shelf?", settable: true, doc: The next shelf down.}
    methods:
      put: {doc: Adds items., params: {items: many<Item>}, mutates: true}
      get: {doc: "An item, if it is there.", params: {which: Which}, returns: "Item?"}
      find: {doc: Looks for a name., params: {name: string}, returns: Finding}
      where: {doc: The names of the items that pass., params: {if: Filter}, returns: list<string>}
      by_name: {doc: Every item by its name., returns: "map<string, Item>"}
      extremes: {doc: The two ends of the counts., returns: Extremes, spread: true}
      take:
        doc: Removes some of an item, and returns how many are left.
        params: {name: string, count: {type: int, default: 1, min: 1}}
        returns: int
        mutates: true
      save: {doc: Writes a list of the items., params: {file: path}, writes_file: true, long_running: true}
      load: {doc: Reads such a list., params: {file: path}, returns: Shelf, static: true, reads_file: true}

  Fridge:
    doc: A cold shelf.
    runtime: shelves.Fridge
    extends: Shelf
    constructor: {params: {degrees: {type: float, default: 4, doc: Its temperature in °C.}}, inherits: true}
    attributes: [degrees]

  Cook:
    doc: Makes a dish of whatever a shelf holds.
    runtime: shelves.Cook
    extensible: true
    copyable: true
    constructor: {}
    methods:
      prepare: {doc: What becomes of one item., params: {item: Item}, returns: string, overridable: true}
      serve: {doc: Prepares every item., params: {shelf: Shelf}, returns: string, call_operator: true}
