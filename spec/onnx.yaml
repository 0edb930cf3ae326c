namespace: onnx
namespaces:
  onnx: {doc: "Export of a graph and its weights to ONNX, for inference."}
  contrib.onnx: {doc: The older place of `onnx.export_model`., targets: [python], reexports: [onnx.export_model]}

unions:
  GraphSource: {doc: "A graph, or its JSON file.", of: [Symbol, path]}
  WeightsSource:
    doc: A file of weights, the weights by name, or a list of such maps, as of the arguments and the auxiliary states.
    of: [path, "map<string, NDArray>", "list<map<string, NDArray>>"]
  InputShapes: {doc: The shapes of a model's inputs in order or by name., of: [list<shape>, "map<string, shape>"]}
  InputTypes:
    doc: One dtype for all of a model's inputs, one for each in order, or some by name.
    of: [DType, list<DType>, "map<string, DType>"]

functions:
  export_model:
    doc: Writes a model as an ONNX file, and returns the file's name. If some operators cannot be exported, it names them all and writes nothing.
    params:
      sym: GraphSource
      params: WeightsSource
      in_shapes: {type: "InputShapes?", doc: "Example shapes, by default usual ones that fit the weights. The labels of loss layers need none."}
      in_types: {type: "InputTypes?", doc: By default what the graph and the weights imply or else float32.}
      onnx_file_path: {type: path, default: model.onnx}
      verbose: {type: bool, default: false, doc: Logs the inputs and the outputs.}
      dynamic: {type: bool, default: true, doc: Each axis of the inputs that the graph lets vary is dynamic.}
      dynamic_input_shapes: {type: "list<per_axis<int?>>?", doc: "Only the axes that have no length here may be dynamic."}
      run_shape_inference: {type: bool, default: false, doc: Also stores the shapes that ONNX infers for the values inside.}
      input_type: {type: "InputTypes?", doc: The older name of `in_types`.}
      input_shape: {type: "InputShapes?", doc: The older name of `in_shapes`.}
    returns: string
    runtime: onnx.functions.export_model
  get_operator_support:
    doc: The names of the operators that can be exported.
    params:
      opset_version: {type: "int?", doc: "The latest opset that you can use. Models are written for 17, so a lower one is an error."}
    returns: list<string>
    runtime: onnx.functions.get_operator_support
