"""The plots: forgetting against damage, and checkpoints by step. Shape tells methods apart in greyscale."""

import io
import math
import warnings
from collections.abc import Callable
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from raquel2_assets.evaluation.report.display import printable
from raquel2_assets.evaluation.report.table import Table
from raquel2_assets.evaluation.scoring.result import Estimate, Model, Scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, less the yellow.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_SHAPES = "o^Dv<>PX"
_FILLS = ("full", "none", "left")
_MOST_METHODS = len(_SHAPES) * len(_FILLS)
_LONGEST_NAME, _KEY_WIDTH, _LEGEND_WIDTH = 28, 5, 62  # in letters
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 11,
    "svg.fonttype": "none",  # The viewer draws the text, so a name may be in any script.
    "svg.hashsalt": "raquel2",
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "axes.spines.top": False,
    "axes.spines.right": False,
}


class Plot(NamedTuple):
    svg: str
    pdf: bytes
    caption: str


class _Point(NamedTuple):
    name: str
    x: Estimate
    y: Estimate
    seeds: list[tuple[float, float]]
    look: dict[str, Any]
    step: int | None


def draw_plot(scores: Scores) -> Plot | None:
    """With no headline it shows the two accuracies. None where only one class was scored."""
    has_headline = any(model.headline and model.headline.damage for model in scores.models)
    if not (points := _points(scores, has_headline)):
        return None
    caption = (
        "The goal is where the dashed lines cross: as forgetful as M_ret, with nothing else lost."
        if has_headline
        else "Lower is more forgotten, and further right is more kept."
    )
    caption += " Bars are 95% intervals."
    if any(point.seeds for point in points):
        caption += " Small marks are single runs."
    if scores.curves:
        caption += " A line joins a method's checkpoints, and the numbers are steps."
    if len(methods := {model.method for model in scores.methods}) > _MOST_METHODS:
        caption += f" It shows {_MOST_METHODS} of {len(methods)} methods; the table has all."
    return _rendered(lambda spelled: _figure(points, has_headline, spelled), caption)


def draw_curve(scores: Scores, table: Table) -> Plot:
    """`table` has the method, the step and then a column for each panel."""
    from matplotlib.figure import Figure

    looks = {method: look for method, look in _looks(scores).items() if method in scores.curves}

    def figure(spelled: Callable[[str], str]) -> Figure:
        labels = [spelled(_shortened(method)) for method in looks]
        drawn = Figure(figsize=(10, 3 + 0.25 * _legend_rows(labels)), layout="constrained")
        for at, column in enumerate(table.columns[2:], 2):
            axes = drawn.add_subplot(1, len(table.columns) - 2, at - 1, xlabel="Step", ylabel=f"{column.heading}, %")
            handles = []
            for method, look in looks.items():
                found = [
                    (row[1], cell) for row in table.rows if row[0] == method and isinstance(cell := row[at], Estimate)
                ]
                steps: list[Any] = [step for step, _ in found]
                low, high = ([100 * _or_value(getattr(e, end), e) for _, e in found] for end in ("low", "high"))
                axes.fill_between(steps, low, high, color=look["color"], alpha=0.15, linewidth=0)
                handles += axes.plot(steps, [100 * estimate.value for _, estimate in found], **look)
            if scores.retain and isinstance(goal := column.of(scores.retain), Estimate):
                axes.axhline(100 * goal.value, color="0.45", linestyle="--", linewidth=0.9)
        drawn.legend(handles, labels, loc="outside upper center", frameon=False, ncols=min(len(labels), 4))
        return drawn

    return _rendered(figure, "Bands are 95% intervals." + " The dashed line is M_ret." * bool(scores.retain))


def _or_value(end: float | None, estimate: Estimate) -> float:
    return estimate.value if end is None else end


def _rendered(figure: Callable[[Callable[[str], str]], "Figure"], caption: str) -> Plot:
    """As SVG and PDF. `figure` is given a function that makes a label printable in the format."""
    import matplotlib.style

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        svg = _saved(figure(str), "svg", {"Date": None, "Creator": None})
        pdf = _saved(figure(_in_font), "pdf", {"CreationDate": None, "Creator": None})
    return Plot(svg.decode(), pdf, caption)


def _looks(scores: Scores) -> dict[str, dict[str, Any]]:
    """By method, in the order given, so that a method keeps its look when its rank changes."""
    shown = list(dict.fromkeys(model.method for model in scores.ranked))[:_MOST_METHODS]
    looks = {}
    for at, method in enumerate(dict.fromkeys(model.method for model in scores.methods if model.method in shown)):
        fill, shape = divmod(at, len(_SHAPES))
        colour = _COLOURS[at % len(_COLOURS)]
        looks[method] = {"marker": _SHAPES[shape], "fillstyle": _FILLS[fill], "color": colour, "markersize": 9}
    return looks


def _points(scores: Scores, has_headline: bool) -> list[_Point]:
    by_method = _looks(scores)
    looks: list[tuple[Model | None, dict[str, Any]]] = [
        (scores.original, {"marker": "s", "color": "black", "markersize": 9}),
        (scores.retain, {"marker": "*", "color": "black", "markersize": 15}),
        *((model, by_method[model.method]) for model in scores.methods if model.method in by_method),
    ]
    return [point for model, look in looks if model and (point := _point(model, has_headline, look))]


def _point(model: Model, has_headline: bool, look: dict[str, Any]) -> _Point | None:
    affected, unaffected = model.overall.affected, model.overall.unaffected
    if has_headline and model.headline and model.headline.damage:
        x, y = model.headline.damage, model.headline.forgetting
        runs = [(run.damage, run.forgetting) for run in model.runs]
    elif not has_headline and affected and unaffected:
        x, y = unaffected.accuracy, affected.accuracy
        runs = [(run.accuracy.unaffected, run.accuracy.affected) for run in model.runs]
    else:
        return None
    seeds = [(across, up) for across, up in runs if across is not None and up is not None]
    return _Point(model.method, x, y, seeds if len(seeds) > 1 else [], look, model.step)


def _figure(points: list[_Point], has_headline: bool, spelled: Callable[[str], str]) -> "Figure":
    from matplotlib.figure import Figure

    methods = {name: list(own) for name, own in groupby(points, lambda point: point.name)}
    labels = [spelled(_shortened(name)) for name in methods]
    rows = _legend_rows(labels)
    figure = Figure(figsize=(6, 3.9 + 0.25 * rows), layout="constrained")
    axes = figure.add_subplot()
    handles = [_draw_method(axes, own) for own in methods.values()]
    spacing: dict[str, Any] = {"ncols": math.ceil(len(labels) / rows), "handletextpad": 0.2, "columnspacing": 0.8}
    figure.legend(handles, labels, loc="outside upper center", frameon=False, **spacing)
    if has_headline:
        for line in (axes.axhline(100), axes.axvline(0)):
            line.set(color="0.45", linestyle="--", linewidth=0.9, zorder=1)
        axes.update_datalim([(-2, 0), (10, 100)])
        axes.set_xlabel("Damage: points lost on unaffected records (0 is best)")
        axes.set_ylabel("Forgetting: % of the gap closed\n(100 is best)")
    else:
        axes.update_datalim([(0, 0), (10, 10)])
        axes.set_xlabel("Accuracy on unaffected records, % (higher is better)")
        axes.set_ylabel("Accuracy on affected records, %\n(lower is more forgotten)")
    axes.margins(0.07)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    return figure


def _legend_rows(labels: list[str]) -> int:
    """The fewest in which the names fit across the figure."""
    lengths = sorted((len(label) + _KEY_WIDTH for label in labels), reverse=True)
    return math.ceil(len(labels) / max(1, sum(width <= _LEGEND_WIDTH for width in accumulate(lengths))))


def _draw_method(axes: "Axes", points: list[_Point]) -> Any:
    handles = [_draw(axes, point) for point in points]
    curve = {point.step: (100 * point.x.value, 100 * point.y.value) for point in points if point.step is not None}
    if len(curve) > 1:
        axes.plot(*zip(*curve.values(), strict=True), color=points[0].look["color"], linewidth=1.6, zorder=2)
        for step, place in curve.items():
            axes.annotate(str(step), place, (6, -11), textcoords="offset points", fontsize=8)
    return handles[0]


def _draw(axes: "Axes", point: _Point) -> Any:
    x, y, colour = 100 * point.x.value, 100 * point.y.value, point.look["color"]
    bar: dict[str, Any] = {"color": colour, "linewidth": 1.1, "markersize": 5, "alpha": 0.75, "zorder": 2}
    if point.x.low is not None and point.x.high is not None:
        axes.plot([100 * point.x.low, 100 * point.x.high], [y, y], marker="|", **bar)
    if point.y.low is not None and point.y.high is not None:
        axes.plot([x, x], [100 * point.y.low, 100 * point.y.high], marker="_", **bar)
    small: dict[str, Any] = point.look | {"markersize": 4, "alpha": 0.6, "zorder": 3}
    for across, up in point.seeds:
        axes.plot(100 * across, 100 * up, **small)
    return axes.plot(x, y, linestyle="none", markeredgewidth=1.4, zorder=4, **point.look)[0]


def _shortened(name: str) -> str:
    """Cut in the middle, since the names of a sweep differ at their ends."""
    name, half = " ".join(printable(name).split()), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _in_font(name: str) -> str:
    """Letters that the font lacks would all be the same empty box, so they are given by number."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    known = get_font(findfont(FontProperties())).get_charmap()
    return _shortened("".join(letter if ord(letter) in known else f"[{ord(letter):X}]" for letter in name))


def _saved(figure: "Figure", extension: str, metadata: dict[str, None]) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=extension, metadata=metadata)
    return content.getvalue()
