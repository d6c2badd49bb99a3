"""scikit-learn's habits, without needing it."""

from __future__ import annotations

import dataclasses
from typing import Any, Generic, Self, TypeVar

from .errors import NotFittedError, UsageError

_Native = TypeVar("_Native")


@dataclasses.dataclass(eq=False, repr=False)
class Estimator:
    """Something whose parameters are its constructor's arguments, so that `sklearn.clone` and grid searches work."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Change some parameters, for the next `fit`."""
        if unknown := params.keys() - self.get_params().keys():
            raise UsageError(
                f"{type(self).__name__} has no parameter {min(unknown)}, but {', '.join(self.get_params())}"
            )
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=InputTags(string=True))

    def __repr__(self) -> str:
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        given = (f"{field.name}={value!r}" for field, value in values if repr(value) != repr(field.default))
        return f"{type(self).__name__}({', '.join(given)})"


class Fittable(Estimator, Generic[_Native]):
    """An estimator that holds something native once it is fitted."""

    _fitted: _Native

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def _held(self) -> _Native:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._fitted

    def _holding(self, native: _Native) -> Self:
        self._fitted = native
        return self

    def __str__(self) -> str:
        return str(self._fitted) if self.__sklearn_is_fitted__() else repr(self)
