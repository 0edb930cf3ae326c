namespace: operator
namespaces:
  operator:
    doc: Operators that are written in the host language.
    python_includes: [operator_listing, early_operators]

callbacks:
  CustomOpFactory:
    doc: Makes the description of a custom operator from its settings.
    params: {settings: "map<string, string>"}
    returns: CustomOpProp

objects:
  CustomOp:
    doc: The computation of a custom operator. Both passes write their results with `assign`.
    runtime: array.custom.interface.CustomOp
    extensible: true
    constructor: {}
    methods:
      forward:
        doc: Writes the outputs.
        params: {is_train: bool, req: list<GradReq>, in_data: list<NDArray>, out_data: list<NDArray>, aux: list<NDArray>}
        overridable: true
      backward:
        doc: Writes the gradients of the inputs.
        params:
          req: list<GradReq>
          out_grad: list<NDArray>
          in_data: list<NDArray>
          out_data: list<NDArray>
          in_grad: list<NDArray>
          aux: list<NDArray>
        overridable: true
      assign:
        doc: Writes `src` to `dst`, adds it, or does nothing, as `req` says.
        params: {dst: NDArray, req: GradReq, src: Assignable}

  CustomOpProp:
    doc: Describes a custom operator. Without `need_top_grad` it is a loss.
    runtime: array.custom.interface.CustomOpProp
    extensible: true
    constructor:
      params: {need_top_grad: bool = true}
    methods:
      list_arguments: {doc: The names of the inputs; by default `data`., returns: list<string>, overridable: true}
      list_outputs: {doc: The names of the outputs; by default `output`., returns: list<string>, overridable: true}
      list_auxiliary_states: {doc: The names of the states; by default none., returns: list<string>, overridable: true}
      infer_shape:
        doc: All shapes from those of the inputs, where an unknown one is empty. By default all equal the first input's.
        params: {in_shape: list<shape>}
        returns: InferredShapes
        overridable: true
        spread: true
      infer_type:
        doc: All dtypes from those of the inputs. By default all equal the first input's.
        params: {in_type: list<DType>}
        returns: InferredTypes
        overridable: true
        spread: true
      declare_backward_dependency:
        doc: Returns the ids of the arrays that backward needs. Backward receives all of them regardless.
        params: {out_grad: list<int>, in_data: list<int>, out_data: list<int>}
        returns: list<int>
        overridable: true
      create_operator:
        doc: Creates the `CustomOp` for these inputs.
        params: {ctx: Context, in_shapes: list<shape>, in_dtypes: list<DType>}
        returns: CustomOp
        overridable: true

functions:
  register:
    doc: Makes a custom operator available under a name, which `custom` takes as `op_type`.
    params: {name: string, factory: CustomOpFactory}
    runtime: array.custom.interface.register
  custom:
    namespace: nd
    doc: Runs a registered operator on its inputs, then its states. Other settings reach it as strings.
    params:
      inputs: {type: list<NDArray>, variadic: true}
      op_type: string
      name: string?
      settings: {type: "map<string, any>", keywords: true}
    returns: OneOrMore
    aliases: [Custom]
    runtime: graph.symbol.custom.on_arrays
  custom_node:
    namespace: sym
    spelled: custom
    doc: A node for a registered operator. Settings that are symbols are inputs by name; others reach it as strings.
    params:
      inputs: {type: list<Symbol>, variadic: true}
      op_type: string
      name: string?
      settings: {type: "map<string, any>", keywords: true}
    returns: Symbol
    aliases: [Custom]
    located: true
    runtime: graph.symbol.custom.on_symbols
