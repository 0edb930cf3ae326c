namespaces:
  nd.contrib:
    doc: Operators for detection, resizing, attention and quantization, on arrays.
    python_includes: [contrib_arrays, control_flow.on_arrays]
  sym.contrib:
    doc: Operators for detection, resizing, attention and quantization, in graphs.
    python_includes: [contrib_symbols, control_flow.in_graphs]

enums:
  BoxFormat:
    doc: Whether a box is left, top, right and bottom, or its center's x and y, its width and its height.
    values: [corner, center]

operators:
  _contrib_box_iou:
    doc: The intersection over the union of every box of lhs with every box of rhs.
    inputs: [lhs, rhs]
    params: {format: BoxFormat = corner}
    kernel: vision.boxes.BoxIou
    onnx: boxes.box_iou
    through_host: true
    example: {lhs: [[0, 0, 2, 2]], rhs: [[0, 0, 1, 2]], result: [[0.5]]}

  _contrib_box_nms:
    doc: >-
      Non-maximum suppression. The rows whose box is not overlapped by a higher-scoring one come
      first, by descending score, and the others are filled with -1.
    aliases: [_contrib_box_non_maximum_suppression]
    inputs: [data]
    params:
      overlap_thresh: {type: float, default: 0.5, doc: A box is suppressed if its overlap is greater than this.}
      valid_thresh: {type: float, default: 0, doc: Only boxes with a greater score are considered.}
      topk: {type: int, default: -1, doc: "If above 0, only this many of the highest-scoring rows are considered."}
      coord_start: {type: int, default: 2, min: 0, doc: The zero-based position of the box in a row.}
      score_index: {type: int, default: 1, min: 0, doc: The zero-based position of the score.}
      id_index: {type: int, default: -1, doc: "The zero-based position of the class, or -1."}
      background_id: {type: int, default: -1, doc: The class to ignore.}
      force_suppress: &force {type: bool, default: false, doc: Suppress across classes too.}
      in_format: BoxFormat = corner
      out_format: BoxFormat = corner
    kernel: vision.boxes.BoxNms
    onnx: boxes.box_nms
    through_host: true
    example:
      data: [[0, 1, 0, 0, 2, 2], [0, 2, 0, 0, 2, 3]]
      result: [[0, 2, 0, 0, 2, 3], [-1, -1, -1, -1, -1, -1]]

  _contrib_box_decode:
    doc: Decodes the offsets in data, which are relative to the anchors, into boxes in corner format.
    inputs: [data, anchors]
    params:
      std0: float = 1
      std1: float = 1
      std2: float = 1
      std3: float = 1
      clip: {type: float, default: -1, doc: "If above 0, the upper limit on the logarithm of a box's size relative to its anchor."}
      format: {type: BoxFormat, default: center, doc: The format of the anchors.}
    kernel: vision.boxes.BoxDecode
    onnx: boxes.box_decode
    through_host: true
    example: {data: [[[1, 0, 0, 0]]], anchors: [[[1, 1, 2, 2]]], result: [[[2, 0, 4, 2]]]}

  _contrib_box_encode:
    doc: >-
      The standardized offsets from anchors in corner format to the boxes of refs that are indexed
      by matches, and a mask. Both are 0 where samples is not positive.
    inputs: [samples, matches, anchors, refs, means, stds]
    outputs: [targets, masks]
    kernel: vision.boxes.BoxEncode
    through_host: true
    example:
      samples: [[1]]
      matches: [[0]]
      anchors: [[[0, 0, 2, 2]]]
      refs: [[[2, 0, 4, 2]]]
      means: [0, 0, 0, 0]
      stds: [1, 1, 1, 1]
      result: [[[[1, 0, 0, 0]]], [[[1, 1, 1, 1]]]]

  _contrib_bipartite_matching:
    doc: >-
      Matches rows with columns greedily, best score first. Returns the zero-based match of each row
      and of each column, or -1.
    inputs: [data]
    params:
      is_ascend: {type: bool, default: false, doc: Low scores are the best.}
      threshold: {type: float, doc: Only scores better than this are matched.}
      topk: {type: int, default: -1, doc: "If above 0, one less than the greatest number of pairs."}
    outputs: [rows, columns]
    kernel: vision.boxes.BipartiteMatching
    through_host: true
    example: {data: [[1, 3], [2, 4]], threshold: 0, result: [[0, 1], [0, 1]]}

  _contrib_MultiBoxPrior:
    doc: >-
      Anchor boxes in corner format around each pixel of data, in fractions of the image: each size
      with the first ratio, then the first size with each other ratio.
    inputs: [data]
    params:
      sizes: many<float> = [1]
      ratios: {type: many<float>, default: [1], doc: "Aspect ratios, as width divided by height."}
      clip: {type: bool, default: false, doc: Clip the boxes to the image.}
      steps: {type: per_axis<float>, default: [-1, -1], doc: The distance between pixels; by default they fill the image.}
      offsets: {type: per_axis<float>, default: [0.5, 0.5], doc: The center within a pixel.}
    kernel: vision.multibox.MultiBoxPrior
    onnx: detection.multibox_prior
    through_host: true
    example: {data: [[[[0]]]], sizes: [0.5], result: [[[0.25, 0.25, 0.75, 0.75]]]}

  _contrib_MultiBoxTarget:
    doc: >-
      What each anchor should predict: its offsets, their mask, and its class, with 0 for the
      background. A row of label is a class and a corner box; rows of -1 pad it.
    inputs: [anchor, label, cls_pred]
    params:
      overlap_threshold: {type: float, default: 0.5, doc: A greater overlap makes an anchor positive.}
      ignore_label: {type: float, default: -1, doc: The class of the anchors that are left out.}
      negative_mining_ratio: {type: float, default: -1, doc: "If above 0, the negatives for each positive."}
      negative_mining_thresh: {type: float, default: 0.5, doc: Only anchors with a smaller overlap can be mined as negatives.}
      minimum_negative_samples: {type: int, default: 0, doc: "Accepted for saved graphs, and ignored, as in MXNet."}
      variances: &variances {type: list<float>, default: [0.1, 0.1, 0.2, 0.2], doc: The scales of the four offsets.}
    outputs: [loc_target, loc_mask, cls_target]
    kernel: vision.multibox.MultiBoxTarget
    through_host: true
    example:
      anchor: [[[0, 0, 1, 1]]]
      label: [[[2, 0, 0, 1, 1]]]
      cls_pred: [[[0], [0]]]
      result: [[[0, 0, 0, 0]], [[1, 1, 1, 1]], [[3]]]

  _contrib_MultiBoxDetection:
    doc: >-
      Rows of class, score and corner box, by descending score. The first class of cls_prob is the
      background, and is not counted. A suppressed or empty row has the class -1.
    inputs: [cls_prob, loc_pred, anchor]
    params:
      clip: {type: bool, default: true, doc: Clip the boxes to the image.}
      threshold: {type: float, default: 0.01, doc: The minimum score of a detection.}
      background_id: {type: int, default: 0, doc: "Accepted for saved graphs, and ignored, as in MXNet."}
      nms_threshold: {type: float, default: 0.5, doc: The minimum overlap at which a box is suppressed.}
      force_suppress: *force
      variances: *variances
      nms_topk: {type: int, default: -1, doc: "If above 0, only this many of the highest-scoring rows are considered."}
    kernel: vision.multibox.MultiBoxDetection
    onnx: detection.multibox_detection
    through_host: true
    example: {cls_prob: [[[0], [1]]], loc_pred: [[0, 0, 0, 0]], anchor: [[[0, 0, 1, 1]]], result: [[[0, 1, 0, 0, 1, 1]]]}
