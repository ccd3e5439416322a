"""What a fit and a fit on a log scale share when they are shown on their own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sdline.views.combined import Combined
from sdline.views.result import Result

if TYPE_CHECKING:
    from os import PathLike

    from sdline.line.shape.result import Shape


class ShownWithChecks(Result):
    """A result whose text and report hold the checks of shape, as the command's do."""

    __slots__ = ()

    @property
    def checked_shape(self) -> "Shape | None":
        """What `check_shape` finds. None without the points, or if they have changed."""
        raise NotImplementedError

    def _with_checks(self) -> Result:
        shape = self.checked_shape
        return Combined((self, shape) if shape and shape.pairs_checked else (self,))

    def to_text(self, format: str = "text", *, steps: bool = False) -> str:
        shown = self if format == "json" else self._with_checks()
        return Result.to_text(shown, format, steps=steps)

    def save_report(self, path: "str | PathLike[str]") -> None:
        self._with_checks().save_report(path)

    def _frame(self) -> tuple[Mapping[str, Any], Any]:
        """One row, in which `robust` is spread over columns as it is in a table of groups."""
        from sdline.line.robust.result import KEYS

        values = dict(self.quantities())
        robust = values.pop("robust")
        values |= {f"robust_{name}": robust and getattr(robust, name) for name in KEYS}
        return {name: [value] for name, value in values.items()}, None
