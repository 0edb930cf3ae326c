namespace: gluon.model_zoo.vision
namespaces:
  gluon.model_zoo: {doc: Well-known networks.}
  gluon.model_zoo.vision:
    doc: Image classifiers with MXNet's parameter names, so that its pretrained weights load.
    python_includes: [zoo_tables]
    python_submodules: [alexnet, densenet, inception, mobilenet, resnet, squeezenet, vgg]
  gluon.model_zoo.model_store:
    doc: The files of pretrained weights.
    targets: [python]
    python_includes: [model_checksums]

callbacks:
  ResidualUnitMaker:
    doc: Makes one unit of a ResNet. With an empty prefix, its parameters are named as MXNet's are.
    params: {channels: int, stride: int, downsample: bool, in_channels: int}
    returns: HybridBlock

unions:
  ResidualUnit: {doc: "`basic_block`, `bottle_neck`, or a function that makes each unit.", of: [string, ResidualUnitMaker]}

objects:
  AlexNet:
    doc: AlexNet, for images of 224 by 224 pixels.
    runtime: training.gluon.zoo.plain.AlexNet
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        classes: &classes {type: int, default: 1000, min: 1}
    properties: &parts
      features: {type: HybridBlock, doc: Every layer before the classifier.}
      output: {type: HybridBlock, doc: The classifier. Register another child under this name to replace it.}
  VGG:
    doc: VGG, with a number of convolutions and of filters for each stage.
    runtime: training.gluon.zoo.plain.VGG
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        layers: &counts {type: list<int>, min: 1}
        filters: *counts
        classes: *classes
        batch_norm: bool = false
    properties: *parts
  BasicBlockV1:
    doc: Two convolutions beside a shortcut, which has a convolution too if `downsample` is set.
    runtime: training.gluon.zoo.resnet.BasicBlockV1
    extends: HybridBlock
    constructor: &unit
      inherits: true
      params:
        channels: &count {type: int, min: 1}
        stride: *count
        downsample: bool = false
        in_channels: {type: int, default: 0, min: 0}
  BottleneckV1:
    doc: Three convolutions beside a shortcut. The first two have a quarter of the channels.
    runtime: training.gluon.zoo.resnet.BottleneckV1
    extends: HybridBlock
    constructor: *unit
  BasicBlockV2:
    doc: Like `BasicBlockV1`, but it normalizes before each convolution.
    runtime: training.gluon.zoo.resnet.BasicBlockV2
    extends: HybridBlock
    constructor: *unit
  BottleneckV2:
    doc: Like `BottleneckV1`, but it normalizes before each convolution.
    runtime: training.gluon.zoo.resnet.BottleneckV2
    extends: HybridBlock
    constructor: *unit
  ResNetV1:
    doc: ResNet, with a number of units for each stage.
    runtime: training.gluon.zoo.resnet.ResNetV1
    extends: HybridBlock
    constructor: &resnet
      inherits: true
      params:
        block: ResidualUnit
        layers: *counts
        channels: {type: list<int>, min: 1, doc: Those of the first convolution and then of each stage.}
        classes: *classes
        thumbnail: &thumbnail {type: bool, default: false, doc: "For small images, keeps their size before the first stage."}
    properties: *parts
  ResNetV2:
    doc: ResNet whose units normalize before each convolution.
    runtime: training.gluon.zoo.resnet.ResNetV2
    extends: HybridBlock
    constructor: *resnet
    properties: *parts
  DenseNet:
    doc: DenseNet, for images of 224 by 224 pixels.
    runtime: training.gluon.zoo.densenet.DenseNet
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        num_init_features: *count
        growth_rate: {type: int, min: 1, doc: The channels that each layer adds.}
        block_config: {type: list<int>, min: 1, doc: The number of layers in each stage.}
        bn_size: &bn_size {type: int, default: 4, min: 1, doc: A layer's inner channels as a multiple of the growth rate.}
        dropout: &dropout {type: float, default: 0, min: 0, max: 1}
        classes: *classes
    properties: *parts
  SqueezeNet:
    doc: SqueezeNet 1.0 or 1.1, for images of 224 by 224 pixels.
    runtime: training.gluon.zoo.squeezenet.SqueezeNet
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        version: string
        classes: *classes
    properties: *parts
  Inception3:
    doc: Inception v3, for images of 299 by 299 pixels.
    runtime: training.gluon.zoo.inception.Inception3
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        classes: *classes
    properties: *parts
  MobileNet:
    doc: MobileNet. The multiplier scales the number of channels.
    runtime: training.gluon.zoo.mobilenet.MobileNet
    extends: HybridBlock
    constructor: &mobilenet
      inherits: true
      params:
        multiplier: {type: float, default: 1, min: 0, max: 1000}
        classes: *classes
    properties: *parts
  MobileNetV2:
    doc: MobileNetV2. The multiplier scales the number of channels.
    runtime: training.gluon.zoo.mobilenet.MobileNetV2
    extends: HybridBlock
    constructor: *mobilenet
    properties: *parts
  LinearBottleneck:
    doc: A unit of MobileNetV2, whose inner channels are `t` times those of its input.
    runtime: training.gluon.zoo.mobilenet.LinearBottleneck
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        in_channels: *count
        channels: *count
        t: *count
        stride: *count
  RELU6:
    doc: Clips each element to the range from 0 to 6.
    runtime: training.gluon.zoo.mobilenet.RELU6
    extends: HybridBlock
    constructor: {inherits: true}

functions:
  get_model:
    doc: A model by its name in MXNet's zoo, such as `resnet50_v1` or `mobilenet0.5`.
    params:
      name: string
      pretrained: &pretrained {type: bool, default: false, doc: "Loads MXNet's weights, after downloading them if `root` lacks them."}
      ctx: &ctx {type: "many<Context>?", doc: Where pretrained weights go.}
      root: &root {type: "path?", doc: "The folder of the weights. By default `models` in `$MXNET_HOME`, or else in `~/.mxnet`."}
      settings: {type: "map<string, any>", keywords: true, doc: "For the model's own function, such as `classes`."}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.get_model
  resnet18_v1:
    doc: ResNet with 18 layers, in version 1.
    params: &resnet_options {pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?", thumbnail: *thumbnail}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet18_v1
  resnet34_v1:
    doc: ResNet with 34 layers, in version 1.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet34_v1
  resnet50_v1:
    doc: ResNet with 50 layers, in version 1.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet50_v1
  resnet101_v1:
    doc: ResNet with 101 layers, in version 1.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet101_v1
  resnet152_v1:
    doc: ResNet with 152 layers, in version 1.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet152_v1
  resnet18_v2:
    doc: ResNet with 18 layers, in version 2.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet18_v2
  resnet34_v2:
    doc: ResNet with 34 layers, in version 2.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet34_v2
  resnet50_v2:
    doc: ResNet with 50 layers, in version 2.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet50_v2
  resnet101_v2:
    doc: ResNet with 101 layers, in version 2.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet101_v2
  resnet152_v2:
    doc: ResNet with 152 layers, in version 2.
    params: *resnet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.resnet152_v2
  vgg11:
    doc: VGG with 11 layers.
    params: &vgg_options {pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?", batch_norm: bool = false}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg11
  vgg13:
    doc: VGG with 13 layers.
    params: *vgg_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg13
  vgg16:
    doc: VGG with 16 layers.
    params: *vgg_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg16
  vgg19:
    doc: VGG with 19 layers.
    params: *vgg_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg19
  vgg11_bn:
    doc: VGG with 11 layers and batch normalization.
    params: &plain_options {pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?"}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg11_bn
  vgg13_bn:
    doc: VGG with 13 layers and batch normalization.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg13_bn
  vgg16_bn:
    doc: VGG with 16 layers and batch normalization.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg16_bn
  vgg19_bn:
    doc: VGG with 19 layers and batch normalization.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.vgg19_bn
  alexnet:
    doc: AlexNet.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.alexnet
  densenet121:
    doc: DenseNet with 121 layers.
    params: &densenet_options {pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?", bn_size: *bn_size, dropout: *dropout}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.densenet121
  densenet161:
    doc: DenseNet with 161 layers.
    params: *densenet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.densenet161
  densenet169:
    doc: DenseNet with 169 layers.
    params: *densenet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.densenet169
  densenet201:
    doc: DenseNet with 201 layers.
    params: *densenet_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.densenet201
  squeezenet1_0:
    doc: SqueezeNet 1.0.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.squeezenet1_0
  squeezenet1_1:
    doc: SqueezeNet 1.1.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.squeezenet1_1
  inception_v3:
    doc: Inception v3.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.inception_v3
  mobilenet1_0:
    doc: MobileNet with a multiplier of 1.0.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet1_0
  mobilenet0_75:
    doc: MobileNet with a multiplier of 0.75.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet0_75
  mobilenet0_5:
    doc: MobileNet with a multiplier of 0.5.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet0_5
  mobilenet0_25:
    doc: MobileNet with a multiplier of 0.25.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet0_25
  mobilenet_v2_1_0:
    doc: MobileNetV2 with a multiplier of 1.0.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet_v2_1_0
  mobilenet_v2_0_75:
    doc: MobileNetV2 with a multiplier of 0.75.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet_v2_0_75
  mobilenet_v2_0_5:
    doc: MobileNetV2 with a multiplier of 0.5.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet_v2_0_5
  mobilenet_v2_0_25:
    doc: MobileNetV2 with a multiplier of 0.25.
    params: *plain_options
    returns: HybridBlock
    runtime: training.gluon.zoo.models.mobilenet_v2_0_25
  get_resnet:
    doc: ResNet in version 1 or 2, with 18, 34, 50, 101 or 152 layers.
    params: {version: int, num_layers: int, pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?", thumbnail: *thumbnail}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.get_resnet
  get_vgg:
    doc: VGG with 11, 13, 16 or 19 layers.
    params: {num_layers: int, pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?", batch_norm: bool = false}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.get_vgg
  get_densenet:
    doc: DenseNet with 121, 161, 169 or 201 layers.
    params: {num_layers: int, pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?", bn_size: *bn_size, dropout: *dropout}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.get_densenet
  get_squeezenet:
    doc: SqueezeNet 1.0 or 1.1.
    params: {version: string, pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?"}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.get_squeezenet
  get_mobilenet:
    doc: MobileNet with any multiplier.
    params: {multiplier: float, pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?"}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.get_mobilenet
  get_mobilenet_v2:
    doc: MobileNetV2 with any multiplier.
    params: {multiplier: float, pretrained: *pretrained, ctx: *ctx, root: *root, classes: *classes, prefix: "string?", params: "ParameterDict?"}
    returns: HybridBlock
    runtime: training.gluon.zoo.models.get_mobilenet_v2
  make_aux:
    doc: The auxiliary classifier of Inception v3, for its features of 17 by 17 pixels.
    params: {classes: *count}
    returns: HybridBlock
    runtime: training.gluon.zoo.inception.make_aux
  layer_tables:
    doc: For ResNet, VGG and DenseNet, the sizes of each depth.
    returns: map<string, any>
    runtime: training.gluon.zoo.models.layer_tables
    typing: dynamic
    support: true
  get_model_file:
    namespace: gluon.model_zoo.model_store
    doc: The file of a model's weights, which is downloaded if it is missing. Its checksum is verified.
    params: {name: string, root: *root}
    returns: string
    runtime: training.gluon.zoo.store.get_model_file
  short_hash:
    namespace: gluon.model_zoo.model_store
    doc: The part of a model's checksum that the name of its file has.
    params: {name: string}
    returns: string
    runtime: training.gluon.zoo.store.short_hash
  purge:
    namespace: gluon.model_zoo.model_store
    doc: Deletes the zoo's files from a folder.
    params: {root: *root}
    runtime: training.gluon.zoo.store.purge
  checksums:
    namespace: gluon.model_zoo.model_store
    doc: The SHA-1 of each model's file.
    returns: map<string, string>
    runtime: training.gluon.zoo.store.checksums
    support: true
  add_checksums:
    namespace: gluon.model_zoo.model_store
    doc: Makes further models known.
    params: {added: "map<string, string>"}
    runtime: training.gluon.zoo.store.add_checksums
    support: true
