title: Host languages
position: 11
rules:
  HOST-1:
    title: Lifetimes
    text: >
      An object lives while the host can reach it, also after the callback that was given it. Once
      the host has dropped it and collected garbage, its handle is released.
  HOST-2:
    title: Identity
    text: >
      One runtime object is one host object.
  HOST-3:
    title: Callbacks
    text: >
      A callback may call the library. An exception that it throws comes out of the outer call as
      that same exception.
  HOST-4:
    title: Exact values
    text: >
      Integers of 64 bits, doubles, text and arrays of every dtype cross unchanged, and shapes and
      axes keep their meaning in every layout.
  HOST-5:
    title: Subclasses
    text: >
      The library calls the methods that a host's subclass overrides, with that same instance, and
      the inherited ones otherwise. An instance lives while one of the library's objects uses it.
