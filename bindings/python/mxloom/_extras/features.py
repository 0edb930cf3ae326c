"""MXNet's build options, each on if mxloom has what a program would test it for."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from mxloom._support.calls import call

__all__ = ["Feature", "Features", "feature_list"]


class Feature(NamedTuple):
    name: str
    enabled: bool

    def __repr__(self) -> str:
        return f"{'✔' if self.enabled else '✖'} {self.name}"


def feature_list() -> list[Feature]:
    return [Feature(*item) for item in call("base.features").items()]


class Features(dict[str, Feature]):
    """The features by name. There is only one instance."""

    instance: ClassVar[Features | None] = None

    def __new__(cls) -> Features:
        if Features.instance is None:
            features = super().__new__(cls)
            features.update((feature.name, feature) for feature in feature_list())
            Features.instance = features
        return Features.instance

    def __repr__(self) -> str:
        return repr(list(self.values()))

    def is_enabled(self, feature_name: str) -> bool:
        if (feature := self.get(feature_name.upper())) is None:
            raise RuntimeError(f"there is no feature '{feature_name}', only {', '.join(self)}")
        return feature.enabled
