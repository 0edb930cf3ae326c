# A graph is a csr matrix that holds the id of the edge from each row to each column. For a dense
# matrix the zeros are no edges, and the results are dense.
operators:
  _contrib_getnnz:
    doc: The number of stored elements of a csr matrix, in all or along an axis, as int64.
    inputs: [data]
    params: {axis: axis?}
    kernel: sparse.graphs.CountStored
    through_host: true
    example: {data: [[0, 2], [3, 4]], result: [3]}

  _contrib_edge_id:
    doc: The id of the edge from each zero-based vertex in u to that in v, or -1 if there is none.
    inputs: [data, u, v]
    kernel: sparse.graphs.EdgeId
    through_host: true
    example: {data: [[0, 2], [3, 4]], u: [0, 1], v: [0, 1], result: [-1, 4]}

  _contrib_dgl_adjacency:
    doc: A float32 matrix with a 1 for each edge of a graph.
    inputs: [data]
    kernel: sparse.graphs.Adjacency
    through_host: true
    example: {data: [[0, 2], [3, 4]], result: [[0, 1], [1, 1]]}

  _contrib_dgl_subgraph:
    doc: >-
      The inputs are a graph and lists of zero-based vertices. For each list, the graph of the edges among
      its vertices, with ids counted from 0.
    inputs: [{name: data, variadic: true}]
    params:
      num_args: {type: "int?", min: 2, doc: "The number of inputs, which need not be given."}
      return_mapping: &mapping {type: bool, doc: Also return each graph with the original ids.}
    variable_outputs: true
    kernel: sparse.graphs.InducedSubgraphs
    through_host: true
    example: {data: [[[0, 2], [3, 4]], [1]], num_args: 2, return_mapping: true, result: [[[0]], [[4]]]}

  _contrib_dgl_graph_compact:
    doc: >-
      The inputs are sampled graphs, and then the list of vertices of each. The graphs without their
      unused rows and columns, with ids counted from 0.
    inputs: [{name: graph_data, variadic: true}]
    params:
      num_args: {type: "int?", min: 2, doc: "The number of inputs, which need not be given."}
      return_mapping: *mapping
      graph_sizes: {type: many<int>, doc: The number of vertices of each graph.}
    variable_outputs: true
    kernel: sparse.graphs.CompactGraphs
    through_host: true
    example: {graph_data: [[[0, 7], [0, 0]], [1, 0, 1]], num_args: 2, return_mapping: true, graph_sizes: [1], result: [[[0]], [[7]]]}

  _contrib_dgl_csr_neighbor_uniform_sample:
    doc: >-
      The inputs are a graph and lists of zero-based seed vertices. For each list, the sampled vertices
      followed by their number, a graph with a row for each of them, and each one's distance from the seeds.
    inputs: [{name: data, variadic: true}]
    params:
      num_args: {type: "int?", min: 2, doc: "The number of inputs, which need not be given."}
      num_hops: &hops {type: int, default: 1, min: 0, doc: The greatest distance from the seeds.}
      num_neighbor: &neighbours {type: int, default: 2, min: 0, doc: The edges to follow from each vertex.}
      max_num_vertices: &most {type: int, default: 100, min: 1}
    variable_outputs: true
    kernel: sparse.neighbours.UniformSample
    through_host: true
    example: {data: [[[0, 7], [0, 0]], [0]], num_args: 2, max_num_vertices: 2, result: [[0, 1, 2], [[0, 7], [0, 0]], [0, 1]]}

  _contrib_dgl_csr_neighbor_non_uniform_sample:
    doc: >-
      dgl_csr_neighbor_uniform_sample, with the probability of each vertex as the second input. Those of the
      sampled vertices come before the distances.
    inputs: [{name: data, variadic: true}]
    params:
      num_args: {type: "int?", min: 3, doc: "The number of inputs, which need not be given."}
      num_hops: *hops
      num_neighbor: *neighbours
      max_num_vertices: *most
    variable_outputs: true
    kernel: sparse.neighbours.WeightedSample
    through_host: true
    example: {data: [[[0, 7], [0, 0]], [0.25, 0.5], [0]], num_args: 3, max_num_vertices: 2,
      result: [[0, 1, 2], [[0, 7], [0, 0]], [0.25, 0.5], [0, 1]]}
