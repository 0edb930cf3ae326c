primitives:
  resample:
    doc: >-
      Resizes planes. Along each axis, a new position is a weighted sum of some old ones, its taps.
      The tables have a row for each tap, and the places are int32. A weight of 0 reads nothing.
    args:
      output: out
      data: in
      row_places: in any
      row_weights: in
      column_places: in any
      column_weights: in
      planes: int
      height: int
      width: int
      new_height: int
      new_width: int
      row_taps: int
      column_taps: int
