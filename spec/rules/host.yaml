title: Host languages
position: 11
rules:
  HOST-1:
    title: Lifetimes
    text: >
      An object lives while the host can reach it, even after the callback that received it has
      returned. Once the host has dropped it and collected garbage, its handle is released.
  HOST-2:
    title: Identity
    text: >
      The same runtime object is always the same object in the host language.
  HOST-3:
    title: Callbacks
    text: >
      A callback may call the library. An exception that it throws propagates out of the outer call
      as the same exception object.
  HOST-4:
    title: Exact values
    text: >
      Integers of 64 bits, doubles, text and arrays of every dtype are passed unchanged, and shapes
      and axes keep their meaning in every layout.
  HOST-5:
    title: Subclasses
    text: >
      The library calls the methods that a host's subclass overrides, with that same instance, and
      the inherited ones otherwise. An instance lives while one of the library's objects uses it.
  HOST-6:
    title: Overrides and their base
    text: >
      Where one public method calls others, as `fit` calls `bind` and `update`, it calls a
      subclass's overrides of them. An override can call the method that it replaces.
  HOST-7:
    title: Attributes
    text: >
      An assignment to a settable attribute is checked as the constructor's argument is, and takes
      effect at the object's next use, also in the middle of training.
    difference: >
      MXNet checks nothing. It fails if momentum begins after the first update, and ignores an
      assignment to an attribute that it derived other settings from, or to a hybridized block's
      children.
  HOST-8:
    title: Live lists and maps
    text: >
      Changing the list or map of a live property changes the object. The list or map of any other
      property cannot be changed.
  HOST-9:
    title: Copies
    text: >
      A deep copy, or an object that is rebuilt from its bytes, behaves as the original would, and
      does not affect it. References that the copied objects shared are shared by their copies. An
      object that cannot be copied is refused, and so are bytes that are damaged.
    difference: >
      MXNet cannot copy a store or a block that has run since `hybridize`, and the copy of a
      parameter gets no gradients.
  HOST-10:
    title: Cycles
    text: >
      In a language that collects cycles, an object whose callback refers back to it is freed once
      the host has dropped it, and not while another object holds it.
  HOST-11:
    title: Tracebacks
    text: >
      An exception that propagates out of a callback keeps its traceback, through any depth of
      nested calls.
  HOST-12:
    title: Arguments arrive as given
    text: >
      Each argument reaches the runtime under its own parameter, with its value unchanged, whether
      or not it has an effect. One that is left out has the default that the spec gives it. If a
      binding takes text for a number, it does so for every parameter, and likewise a number for
      text. `base.dry_run` shows what has arrived. The same holds for the arguments and the result
      of an override, which `base.call_override` calls.
