operators:
  ROIPooling:
    doc: >-
      The maximum in each bin of each region. A row of rois is the zero-based number of a sample,
      then left, top, right and bottom.
    inputs: [data, rois]
    params:
      pooled_size: shape
      spatial_scale: &scale {type: float, doc: The ratio of the size of data to that of the image which rois refers to.}
    kernel: vision.regions.ROIPooling
    onnx: regions.roi_pooling
    through_host: true
    example: {data: [[[[1, 2], [3, 4]]]], rois: [[0, 0, 0, 1, 1]], pooled_size: [1, 1], spatial_scale: 1, result: [[[[4]]]]}

  _contrib_ROIAlign:
    doc: The mean of interpolated points in each bin of each region, with rois as in ROIPooling.
    inputs: [data, rois]
    params:
      pooled_size: shape
      spatial_scale: *scale
      sample_ratio: {type: int, default: -1, doc: The points along each side of a bin; by default one for each pixel.}
      position_sensitive: {type: bool, default: false, doc: Each bin reads channels of its own.}
      aligned: {type: bool, default: false, doc: "Boxes refer to the edges of pixels, and not to their centers."}
    kernel: vision.regions.ROIAlign
    onnx: regions.roi_align
    through_host: true
    example: {data: [[[[1, 2], [3, 4]]]], rois: [[0, 0, 0, 1, 1]], pooled_size: [1, 1], spatial_scale: 1, result: [[[[2.5]]]]}

  _contrib_PSROIPooling:
    doc: The mean in each bin of each region, over channels of its own, with rois as in ROIPooling.
    inputs: [data, rois]
    params:
      spatial_scale: *scale
      output_dim: {type: int, min: 1}
      pooled_size: {type: int, min: 1}
      group_size: {type: int, default: 0, min: 0, doc: By default pooled_size.}
    kernel: vision.regions.PSROIPooling
    onnx: regions.position_sensitive_pooling
    through_host: true
    example: {data: [[[[1, 2], [3, 4]]]], rois: [[0, 0, 0, 1, 1]], spatial_scale: 1, output_dim: 1, pooled_size: 1, result: [[[[2.5]]]]}

  _contrib_MultiProposal:
    doc: >-
      The best regions of each image as rois, from the scores and offsets of its anchors. A row of
      im_info is a height, a width and a scale. If there are too few regions, they are repeated.
    inputs: [cls_prob, bbox_pred, im_info]
    params: &proposal
      rpn_pre_nms_top_n: int = 6000
      rpn_post_nms_top_n: {type: int, default: 300, min: 1}
      threshold: {type: float, default: 0.7, doc: A box is suppressed if its overlap is greater than this.}
      rpn_min_size: int = 16
      scales: list<float> = [4, 8, 16, 32]
      ratios: list<float> = [0.5, 1, 2]
      feature_stride: {type: int, default: 16, min: 1}
      output_score: bool = false
      iou_loss: {type: bool, default: false, doc: "The offsets move the corners, in pixels."}
    variable_outputs: true
    kernel: vision.proposals.Proposal
    onnx: detection.proposal
    through_host: true
    example: {cls_prob: [[[[0]], [[1]]]], bbox_pred: [[[[0]], [[0]], [[0]], [[0]]]], im_info: [[16, 16, 1]], scales: [1], ratios: [1], rpn_post_nms_top_n: 1, result: [[0, 0, 0, 15, 15]]}

  _contrib_Proposal:
    doc: MultiProposal, which MXNet limits to one image under this name.
    inputs: [cls_prob, bbox_pred, im_info]
    params: *proposal
    variable_outputs: true
    kernel: vision.proposals.Proposal
    onnx: detection.proposal
    through_host: true
    example: {cls_prob: [[[[0]], [[1]]]], bbox_pred: [[[[0]], [[0]], [[0]], [[0]]]], im_info: [[16, 16, 1]], scales: [1], ratios: [1], rpn_post_nms_top_n: 1, result: [[0, 0, 0, 15, 15]]}

  _contrib_RROIAlign:
    doc: >-
      ROIAlign for rotated regions. A row of rois is the zero-based number of a sample, the x and y of the
      center, the width, the height and the angle in degrees.
    inputs: [data, rois]
    params:
      pooled_size: shape
      spatial_scale: *scale
      sampling_ratio: {type: int, default: -1, doc: The points along each side of a bin; by default one for each pixel.}
    kernel: vision.sampled_regions.RotatedROIAlign
    through_host: true
    example: {data: [[[[1, 2], [3, 4]]]], rois: [[0, 0.5, 0.5, 1, 1, 90]], pooled_size: [1, 1], spatial_scale: 1, result: [[[[2.5]]]]}

  _contrib_DeformablePSROIPooling:
    doc: PSROIPooling with interpolated points, in which trans moves each bin by a share of the region's size.
    inputs: [data, rois, {name: trans, unless: no_trans}]
    params:
      spatial_scale: *scale
      output_dim: {type: int, min: 1}
      group_size: {type: int, min: 1}
      pooled_size: {type: int, min: 1}
      part_size: {type: int, default: 0, min: 0, doc: The offsets along each side; by default pooled_size.}
      sample_per_part: {type: int, default: 1, min: 1, max: 256, doc: The points along each side of a bin.}
      trans_std: {type: float, default: 0, doc: Multiplies the offsets.}
      no_trans: bool = false
    kernel: vision.sampled_regions.DeformablePSROIPooling
    through_host: true
    example: {data: [[[[1, 2], [3, 4]]]], rois: [[0, 1, 1, 1, 1]], spatial_scale: 1, output_dim: 1, group_size: 1, pooled_size: 1,
      no_trans: true, result: [[[[2.5]]]]}
