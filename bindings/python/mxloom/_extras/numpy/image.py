"""The operators for images."""

from mxloom._extras.numpy.classic import either

__all__ = [
    "adjust_lighting", "crop", "flip_left_right", "flip_top_bottom", "normalize",
    "random_brightness", "random_color_jitter", "random_contrast", "random_flip_left_right",
    "random_flip_top_bottom", "random_hue", "random_lighting", "random_saturation", "resize",
    "to_tensor",
]  # fmt: skip

adjust_lighting = either("image.adjust_lighting")
crop = either("image.crop")
flip_left_right = either("image.flip_left_right")
flip_top_bottom = either("image.flip_top_bottom")
normalize = either("image.normalize")
random_brightness = either("image.random_brightness")
random_color_jitter = either("image.random_color_jitter")
random_contrast = either("image.random_contrast")
random_flip_left_right = either("image.random_flip_left_right")
random_flip_top_bottom = either("image.random_flip_top_bottom")
random_hue = either("image.random_hue")
random_lighting = either("image.random_lighting")
random_saturation = either("image.random_saturation")
resize = either("image.resize")
to_tensor = either("image.to_tensor")
