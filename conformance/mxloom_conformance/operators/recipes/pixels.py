"""The operators of `nd.image`. The random ones get settings or images that leave no choice."""

# One case a line reads better than a wrapped one.
# ruff: noqa: E501

from mxloom_conformance.operators.recipes.recipe import call, forward, refused, unrivalled, within

_COLOURS = within(0, 255, 2, 3, 3)
_CHANGES = ("brightness", "contrast", "saturation", "hue")

# fmt: off
RECIPES = [
    *(forward("_image_to_tensor", within(0, 255, *shape)) for shape in ((2, 4, 3), (2, 1, 3, 3))),
    forward("_image_to_tensor", _COLOURS.round(), of="uint8"),
    refused("_image_to_tensor", (2, 3)),
    call("_image_normalize", (3, 2, 2), mean=(0, 1, 2), std=(3, 2, 0.5)),
    call("_image_normalize", (2, 1, 2, 3), mean=(0.5,), std=(2,)),
    refused("_image_normalize", (2, 2, 2), mean=(0,), std=(1,)),
    *(forward("_image_resize", (3, 4, 1), size=(5, 2), interp=method) for method in range(5)),
    forward("_image_resize", (2, 2, 3, 1), size=(4,), keep_ratio=True),
    refused("_image_resize", (3, 4, 1), size=(1, 2, 3)),
    call("_image_crop", (3, 4, 3), x=1, y=0, width=2, height=3),
    call("_image_crop", (2, 3, 4, 1), x=2, y=1, width=2, height=1),
    refused("_image_crop", (3, 4, 1), x=3, y=0, width=2, height=1),
    *(forward(f"_image_flip_{way}", (2, 4, 3)) for way in ("left_right", "top_bottom")),
    forward("_image_random_flip_left_right", _COLOURS[:, [0, 0]]),
    forward("_image_random_flip_top_bottom", _COLOURS[[0, 0]]),
    *(
        forward(f"_image_random_{name}", _COLOURS, min_factor=factor, max_factor=factor)
        for name in _CHANGES
        for factor in ((1,) if name == "saturation" else (0.25, 1.5))
    ),
    forward("_image_random_brightness", _COLOURS.round(), of="uint8", min_factor=1.5, max_factor=1.5),
    forward("_image_random_color_jitter", _COLOURS, **dict.fromkeys(_CHANGES, 1e-9)),
    forward("_image_adjust_lighting", _COLOURS, alpha=(0.5, -1, 2)),
    forward("_image_random_lighting", _COLOURS, alpha_std=0),
    unrivalled("_image_to_tensor", (2, 4, 3)),
    unrivalled("_image_flip_left_right", (2, 4, 3)),
]
# fmt: on
