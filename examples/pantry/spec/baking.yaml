namespace: baking
namespaces:
  baking: {doc: Trays of biscuits.}

functions:
  totals:
    doc: Adds up the biscuits along one side of a tray.
    params: {tray: array, along: axis}
    returns: array
    runtime: baking.totals
  cut:
    doc: The size of one piece of a cake.
    params:
      cake: shape
      pieces: {type: "per_axis<int?>", doc: "How many along each side, or none to leave it whole."}
    returns: shape
    runtime: baking.cut
