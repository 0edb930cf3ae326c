namespaces:
  gluon.contrib.estimator:
    doc: A training loop for Gluon, which handlers extend.
    targets: [python]
    python_includes: [estimator.events, estimator.loop, estimator.monitors, estimator.progress]
    python_submodules: [batch_processor, estimator, event_handler, utils]
  contrib.text: {doc: Vocabularies and word embeddings., targets: [python]}
  contrib.text.embedding: {doc: Vectors for tokens., targets: [python], python_includes: [text.embeddings, text.pretrained]}
  contrib.text.utils: {doc: Counts tokens., targets: [python], python_includes: [text.counting]}
  contrib.text.vocab: {doc: Numbers for tokens., targets: [python], python_includes: [text.vocabulary]}
  contrib.amp: {doc: "Mixed precision, which is accepted and changes no result.", targets: [python], python_includes: [mixed_precision], python_submodules: [amp]}
