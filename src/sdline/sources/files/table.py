"""The chosen columns of one or more files, as a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from sdline.core.errors import SdlineError
from sdline.core.findings import Finding
from sdline.core.options import option
from sdline.sources.files.dates import short_times_are_minutes
from sdline.sources.files.grid import Grid
from sdline.sources.files.missing import Codes
from sdline.sources.files.options import ROW, ReadOptions
from sdline.sources.files.read_from import read_from, refuse_absent_rows, row_range
from sdline.sources.files.scan import Scan
from sdline.sources.forking import require_polars

FILE = "__file__"
"""Among several files, the column of each row's place in `FileTable.files`."""


class FileTable:
    """`numbers` and `labels` name the columns of the batches.

    A whole pass fills `findings`, and `read_from`, which says in one line what was read.
    """

    def __init__(
        self,
        grids: Sequence[Grid],
        numbers: Sequence[str],
        labels: Sequence[str],
        options: ReadOptions,
    ) -> None:
        if ROW in (*numbers, *labels):
            raise SdlineError(f"The column name {ROW} is reserved. Rename the column.")
        if options.drop_rows and len(grids) > 1:
            raise SdlineError(
                f"{option('drop_rows')} numbers the rows of one file, but {len(grids)} are named.",
                about="drop_rows",
            )
        self._grids, self._options = grids, options
        self.numbers, self.labels = tuple(numbers), tuple(labels)
        self.findings: tuple[Finding, ...] = ()
        self.read_from = ""
        self.files = tuple(grid.name for grid in grids) if len(grids) > 1 else ()
        self.estimated_rows = sum(grid.estimated_rows for grid in grids)
        self._in_minutes: dict[str, bool] = {}
        self.units: dict[str, str] = {}
        for grid in grids:
            for name, unit in self._scan(grid).units.items():
                if unit and self.units.setdefault(name, unit) != unit:
                    raise SdlineError(
                        f"{name} is in {unit} in {grid.name}, but in {self.units[name]} in an "
                        "earlier file. Convert them to one unit."
                    )

    def _scan(self, grid: Grid) -> Scan:
        try:
            scan = Scan(grid, self.numbers, self.labels, self._options, self._are_minutes)
        except SdlineError as error:
            if len(self._grids) == 1:
                raise
            raise SdlineError(f"{grid.name}: {error}", about=error.about) from None
        grid.refuse_ambiguous_header()
        return scan

    def _are_minutes(self, name: str) -> bool:
        """Whether 1:24 is minutes and seconds in this column, judged over all the files."""
        if name not in self._in_minutes:
            grids = [grid for grid in self._grids if name in grid.layout.header]
            missing = Codes(self._options.missing).texts
            parts = (p for g in grids for p in g.column(g.layout.header.find(name), missing))
            self._in_minutes[name] = short_times_are_minutes(name, parts)
        return self._in_minutes[name]

    def batches(self) -> Iterator[pl.DataFrame]:
        """The chosen columns and `ROW`. An unreadable cell ends them in a refusal."""
        require_polars()
        findings: list[Finding] = []
        kept = seen = first = last = 0
        measures: dict[str, str] = {}
        for place, grid in enumerate(self._grids):
            scan = self._scan(grid)
            for batch in scan.batches():
                kept += len(batch)
                first, last = first or batch[ROW][0], batch[ROW][-1]
                for name in (name for name in self.numbers if batch[name].count()):
                    dtype = batch[name].dtype
                    held = "dates" if dtype.is_temporal() else "numbers"
                    held = "times" if dtype == pl.Duration else held
                    if (usual := measures.setdefault(name, held)) != held:
                        raise SdlineError(
                            f"{name} holds {usual} in one file and {held} in another."
                        )
                yield batch.with_columns(pl.lit(place).alias(FILE)) if self.files else batch
            seen += scan.rows_seen
            prefix = f"{grid.name}: " if len(self._grids) > 1 else ""
            findings += [
                replace(found, message=prefix + found.message) for found in scan.findings()
            ]
        if not seen:
            raise SdlineError(f"{grid.name} has no rows of data.")
        refuse_absent_rows(scan.yet_to_drop, grid.name)
        if not kept and not self._options.where:
            raise SdlineError(f"{option('drop_rows')} leaves no rows.", about="drop_rows")
        if not kept:
            conditions = " and ".join(self._options.where)
            raise SdlineError(f"No row meets {conditions}: {scan.what_is_held()}.", about="where")
        self.findings = tuple(findings)
        self.read_from = read_from(
            [(grid.name, grid.sheet) for grid in self._grids],
            row_range(kept, first, last) if len(self._grids) == 1 else f"{kept:,} rows in all",
            columns=list(dict.fromkeys(self.numbers + self.labels)),
            options=self._options,
        )

    def collect(self) -> pl.DataFrame:
        batches = list(self.batches())
        for name in self.numbers:  # a batch with no values has no type of its own
            dtype = next(
                (batch[name].dtype for batch in batches if batch[name].count()), pl.Float64
            )
            nothing = pl.lit(None, dtype).alias(name)
            batches = [b if b[name].count() else b.with_columns(nothing) for b in batches]
        return pl.concat(batches, how="vertical_relaxed", rechunk=True).drop(FILE, strict=False)
