functions:
  tally:
    doc: The sum of some counts.
    params: {counts: {type: list<int>, variadic: true}}
    returns: int
    runtime: counter.tally
  shout:
    doc: |
      A text in capitals, such as `"$5 <b>& up</b>"`. Signs like */, -}, """, \n, $(x) and @y are kept.

      =cut is only a word here.
    params:
      text: {type: string, default: "\"ça va?\" $5 @ \\ 🍮1"}
    returns: string
    runtime: counter.shout
  case:
    doc: Describes a crate. Each name here is a keyword in some language.
    params: {class: string, lambda: int = -9223372036854775808, end: "bool?", data: Unit = default}
    returns: string
    runtime: counter.crate
  barcode:
    doc: The bytes from the last to the first.
    params: {code: bytes}
    returns: bytes
    runtime: counter.barcode
  tag:
    doc: Writes out a jar's tags.
    params: {tags: {type: "map<string, int>", keywords: true}}
    returns: string
    runtime: counter.tag
  hand_back:
    doc: The same value again.
    params: {value: any}
    returns: any
    runtime: counter.hand_back
  weigh:
    doc: A weight in the units of the current scope.
    params: {grams: float}
    returns: string
    runtime: counter.weigh
  imperial:
    doc: Weighs in ounces.
    returns: scope
    runtime: counter.imperial
