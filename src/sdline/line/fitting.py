"""`fit`: from points, wherever they are, to a `Summary`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from sdline.core import validation
from sdline.core.blocks import Block
from sdline.core.errors import SdlineError
from sdline.core.options import option
from sdline.core.provenance import Provenance
from sdline.line.questions import Questions
from sdline.line.summary import Summary, SummaryFields
from sdline.line.weighting import Weights, pair_roles, refuse_weights
from sdline.sources.files.options import NO_OPTIONS, ReadOptions
from sdline.sources.forking import fork_safe
from sdline.sources.routing import EngineColumns, MemoryColumns, route
from sdline.sums import acceleration
from sdline.sums.reduction import sample_moments
from sdline.sums.two_pass import SampleMoments

if TYPE_CHECKING:
    from sdline.line.sampling import Sample
    from sdline.sources.files import FileTable

Transform: TypeAlias = Callable[[Block], Block]

NOT_IN_AN_ENGINE = "Logarithms are not taken inside an engine. Add them as columns."


class FitOptions(Questions, total=False):
    """The keywords of `fit`, for the functions that pass them on."""

    counts: Any
    precision: Any
    cluster: Any
    independent: bool
    reading: ReadOptions
    ddof: int
    level: float | str
    name_x: str | None
    name_y: str | None
    unit_x: str | None
    unit_y: str | None


class _Stated(TypedDict):
    level: float
    independent: bool


@fork_safe
def fit(
    x: Any = None,
    y: Any = None,
    data: Any = None,
    *,
    counts: Any = None,
    precision: Any = None,
    cluster: Any = None,
    independent: bool = False,
    reading: ReadOptions = NO_OPTIONS,
    ddof: int = 1,
    level: float | str = 0.95,
    name_x: str | None = None,
    name_y: str | None = None,
    unit_x: str | None = None,
    unit_y: str | None = None,
    **questions: Unpack[Questions],
) -> Summary:
    """Fit both regression lines and the SD line to pairs of values.

    `x` and `y` are the values, or the names of two columns of `data`. That is a frame, a dict of
    columns, a lazy frame or a database's table, or files: a path, a glob or a list of paths, which
    are read as `reading` says. A pair with a missing value is left out and counted in `dropped`.

    `counts`, `precision` and `cluster` are further columns, given in the same way:

    - `counts`: how many identical rows each row stands for.
    - `precision`: each row's inverse variance, as in R's `lm(weights=)`.
    - `cluster`: a label shared by rows that may be alike, which the `robust` intervals allow for.

    `independent=True` says that the rows are no time series, whatever their order. `ddof` is 1 for
    SDs that divide by n − 1, or 0 for n, and `level` is the confidence level. The names and units
    label the answer. Any further keywords are the questions of `Summary.asking`.

    >>> s = fit([1, 2, 4, 7, None], [5, 8, 14, 23, 40])
    >>> s.y_on_x.slope, s.r, s.n, s.dropped
    (3.0, 1.0, 4, 1)
    """
    refuse_weights(questions)
    summary = fit_mapped(
        x, y, data, None, counts, precision, cluster, independent, reading, ddof, level
    )
    if not name_x is name_y is unit_x is unit_y is None:
        summary = summary.named(name_x or None, name_y or None, unit_x=unit_x, unit_y=unit_y)
    return summary.asking(**questions) if questions else summary


def fit_mapped(
    x: Any,
    y: Any,
    data: Any,
    transform: Transform | None,
    counts: Any = None,
    precision: Any = None,
    cluster: Any = None,
    independent: bool = False,
    reading: ReadOptions = NO_OPTIONS,
    ddof: int = 1,
    level: float | str = 0.95,
) -> Summary:
    """`transform` maps each block of rows before it is reduced."""
    if independent and cluster is not None:
        raise SdlineError(
            f"{option('cluster')} and {option('independent', True)} disagree. Keep one.",
            about="independent",
        )
    ddof, stated = (
        validation.ddof(ddof),
        _Stated(level=validation.level(level), independent=independent),
    )
    labels = {} if cluster is None else {"cluster": cluster}
    source = route(data, pair_roles(x, y, counts, precision), labels, reading)
    if isinstance(source, MemoryColumns):
        return _fit_memory(source, transform, ddof, stated)
    if isinstance(source, EngineColumns):
        if transform is not None:
            raise SdlineError(NOT_IN_AN_ENGINE)
        if labels:
            raise SdlineError(
                f"{option('cluster')} needs the rows, which stay in the engine. Collect the "
                "columns into a frame, or save them to a file.",
                about="cluster",
            )
        return _fit_engine(source, ddof, stated)
    return _fit_file(source, precision is not None, transform, ddof, stated)


def _fit_memory(
    source: MemoryColumns, transform: Transform | None, ddof: int, stated: _Stated
) -> Summary:
    block = source.block()
    if transform is not None:
        block = transform(block.take(slice(None)))
    summary = summary_of(
        sample_moments(lambda: (block,)),
        ddof,
        **stated,
        cloud=block,
        notes=source.findings,
        provenance=source.provenance,
        weights=Weights.of(block),
        **block.labels(),
    )
    acceleration.count_fitted(len(block.x.values))
    if source.labels:
        from sdline.line.robust.clusters import clustered

        labelled = [(block, source.labels["cluster"])]
        return clustered(summary, source.label_names["cluster"], labelled)
    return summary


def _fit_engine(source: EngineColumns, ddof: int, stated: _Stated) -> Summary:
    from sdline.sources.engines import results

    pairs = source.pairs()
    weights = None if pairs.weights is None else Weights(pairs.weights, pairs.precision)
    reduced = results.sample_moments(pairs)
    return summary_of(reduced, ddof, **stated, weights=weights, **results.labels(pairs))


def _fit_file(
    table: "FileTable",
    precision: bool,
    transform: Transform | None,
    ddof: int,
    stated: _Stated,
) -> Summary:
    """The first pass also keeps a sample of the rows, for the checks and the figures."""
    from sdline.line.robust.clusters import clustered
    from sdline.line.sampling import Sample
    from sdline.sources.streaming import block_of_batch, watched_batches

    sample, passes = Sample(summing=not table.labels), 0
    known: dict[str, Any] = {}

    def block_of(batch: Any) -> Block:
        block = block_of_batch(table, batch, precision)
        return block if transform is None else transform(block)

    def blocks() -> Iterator[Block]:
        nonlocal passes
        passes += 1
        for block in map(block_of, watched_batches(table)):
            known.update(block.labels(), weights=Weights.of(block))
            yield block
            if passes == 1:
                sample.add(block)

    reduced = sample_moments(blocks)
    known |= {"notes": table.findings, "provenance": Provenance(table.read_from)}
    summary = summary_of(reduced, ddof, **stated, cloud=sample, **known)
    for name in table.labels:
        labelled = ((block_of(batch), batch[name]) for batch in watched_batches(table))
        return clustered(summary, name, labelled)
    return over_sample(summary, sample, blocks)


def over_sample(
    summary: Summary, sample: "Sample", blocks: Callable[[], Iterator[Block]]
) -> Summary:
    """With a sample of these rows. Under precisions, its robust errors need them all again."""
    from sdline.line.robust.of_fit import errors_of_blocks

    if summary.precision_weights and sample.sampled:
        return summary.over(sample, *errors_of_blocks(summary, blocks(), both_ways=True))
    return summary.over(sample)


def summary_of(reduced: SampleMoments, ddof: int, **known: Unpack[SummaryFields]) -> Summary:
    known |= {"dropped": reduced.dropped, "range_x": reduced.range_x, "range_y": reduced.range_y}
    moments, weights = reduced.moments, known.get("weights")
    if moments and weights and weights.precision:
        known["weights"] = weights._replace(mean=float(moments.n / reduced.rows))
        moments = moments.exact().reweighted(reduced.rows)
    return Summary.from_moments(moments, ddof, **known)
