# This topic and the other extend each other's classes.
objects:
  Second: {doc: S., runtime: c.B, extends: Block, constructor: {inherits: true}}
  Dataset: {doc: N., runtime: c.E}
