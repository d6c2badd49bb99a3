"""Results in rows and columns."""

from __future__ import annotations

import html
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow
    from numpy.typing import NDArray

_SHOWN_ROWS = 20


class Table:
    """The columns that the command would print, each a NumPy array.

    `table["score"]` is a column, and `table[mask]` or `table[:10]` some rows. Iterating gives each row as a dict.
    A missing text is None, and a missing number NaN.
    """

    def __init__(self, columns: dict[str, NDArray[Any]]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.columns[key]
        picked = {name: column[key] for name, column in self.columns.items()}
        return picked if hasattr(key, "__index__") and not getattr(key, "shape", ()) else Table(picked)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        rows = zip(*(column.tolist() for column in self.columns.values()), strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in rows)

    def to_pandas(self) -> pandas.DataFrame:
        """The table as a pandas data frame."""
        import pandas

        return pandas.DataFrame(self.columns)

    def to_polars(self) -> polars.DataFrame:
        """The table as a polars data frame."""
        import polars

        lists = {name: column.tolist() if column.dtype == object else column for name, column in self.columns.items()}
        return polars.DataFrame(lists, nan_to_null=True)

    def to_arrow(self) -> pyarrow.Table:
        """The table as an Arrow table."""
        import pyarrow

        return pyarrow.table({name: pyarrow.array(column, from_pandas=True) for name, column in self.columns.items()})

    def _shown(self) -> tuple[list[list[str]], str]:
        def text(value: object) -> str:
            if isinstance(value, float):
                return "" if value != value else f"{value:.6g}"
            return "" if value is None else str(value)

        rows = [[text(value) for value in row.values()] for row in self[:_SHOWN_ROWS]]
        return [list(self.columns), *rows], f"{len(self):,} rows" if len(self) > _SHOWN_ROWS else ""

    def __repr__(self) -> str:
        rows, size = self._shown()
        rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), size]).rstrip()

    def _repr_html_(self) -> str:
        rows, size = self._shown()
        tags = ["th", *["td"] * len(rows)]
        cells = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) for tag, row in zip(tags, rows, strict=False)
        )
        # The classes keep notebooks from typesetting a log's dollar signs as mathematics.
        return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{"</tr><tr>".join(cells)}</tr></table>{size}'
