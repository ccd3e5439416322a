"""The chosen columns of one or more files, as a stream."""

import dataclasses
from collections.abc import Iterator, Sequence

import polars as pl

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.sources.files.marks import Evidence
from sdline.sources.files.options import ReadOptions
from sdline.sources.files.scan import Scan, Selection
from sdline.sources.files.spelling import kind_of, respell


class FileTable:
    """`numbers` and `labels` name the columns of the batches. A whole pass fills `findings`."""

    def __init__(
        self,
        selections: Sequence[Selection],
        numbers: Sequence[str],
        labels: Sequence[str],
        options: ReadOptions,
    ) -> None:
        self._selections, self._options = selections, options
        self.numbers, self.labels = tuple(numbers), tuple(labels)
        self.findings: tuple[Finding, ...] = ()
        self.estimated_rows = sum(selection.grid.estimated_rows for selection in selections)
        first = selections[0]
        readers = Scan(first, options).readers
        units = {
            name: first.grid.layout.units.get(at) or readers[at].unit
            for name, at in first.numbers.items()
        }
        self.units = {name: unit for name, unit in units.items() if unit}

    def batches(self) -> Iterator[pl.DataFrame]:
        """The chosen columns and `ROW`. An unreadable cell ends them in a refusal."""
        findings: list[Finding] = []
        rows = seen = 0
        temporal: dict[str, bool] = {}
        for selection in self._selections:
            scan = Scan(selection, self._options)
            for batch in scan.batches():
                rows += len(batch)
                for name in self.numbers:
                    is_time = batch[name].dtype.is_temporal()
                    if batch[name].count() and temporal.setdefault(name, is_time) != is_time:
                        raise SdlineError(f"{name} holds dates in one file and numbers in another.")
                yield batch
            seen += scan.rows_seen
            prefix = f"{selection.grid.name}: " if len(self._selections) > 1 else ""
            findings += [
                dataclasses.replace(f, message=prefix + f.message) for f in scan.findings()
            ]
        if not seen:
            raise SdlineError(f"{selection.grid.name} has no rows of data.")
        if not rows:
            names = selection.grid.layout.header.names
            holds = "; ".join(
                f"{names[condition.at]} holds {', '.join(map(repr, values)) or 'nothing'}"
                + (" and more" if len(values) > 5 else "")
                for condition, values in scan.values_seen.items()
            )
            raise SdlineError(
                f"No row meets {' and '.join(self._options.where)}: {holds}.", about="where"
            )
        self.findings = tuple(findings)

    def collect(self) -> pl.DataFrame:
        batches = list(self.batches())
        return pl.concat(batches, how="vertical_relaxed", rechunk=True)

    def plain_number(self, text: str) -> str:
        """A cell respelled by the file's own decimal mark, digits kept: `1.234,50` is `1234.50`.

        A percent sign and a leading `<` or `>` stay. Any other text comes back unchanged.
        """
        number = text.lstrip("<>=≤≥ ")
        if kind_of(number) != "number":
            return text
        grid = self._selections[0].grid
        cells = pl.Series(
            [c.lstrip("<>=≤≥ ") for row in grid.layout.sample for c in row], dtype=pl.String
        )
        own = pl.Series([number])
        mark = self._options.decimal or Evidence.of(own).mark or Evidence.of(cells).mark
        mark = mark or ("comma" if grid.delimiter == ";" and "," in number else "point")
        plain, unit, flag, accounting = respell(own, mark).row(0)
        if plain is None or accounting:
            return text
        return f"{text.removesuffix(number)}{plain}{'%' if unit == '%' else ''}{flag or ''}"
