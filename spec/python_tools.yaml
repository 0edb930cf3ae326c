namespaces:
  test_utils:
    doc: Random inputs, comparisons and gradient checks, for a program's own tests.
    targets: [python]
    python_includes: [testing.comparing, testing.surroundings, testing.random_data, testing.random_sparse,
      testing.graphs, testing.consistency, testing.statistics, testing.data_files, testing.imports, numpy.modes]
