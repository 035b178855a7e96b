"""Charts as SVG. They take their colours from report.css, and so follow a light or a dark page."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

Point = tuple[float, float]

_COLOURS = 8  # .s0 to .s7 in report.css; further series are dashed
_VIRIDIS = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37))
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 640, 360, 62, 18, 14, 48


@dataclass(frozen=True, slots=True)
class Drawing:
    """SVG elements and the size of their canvas."""

    width: float
    height: float
    body: str


@dataclass(frozen=True, slots=True)
class Curves:
    """Lines through points: precision against recall, or measures against K."""

    title: str
    series: Mapping[str, Sequence[Point]]
    x_label: str = "Recall"
    y_label: str = "Precision"
    notes: Sequence[str] = ()

    def draw(self) -> Drawing:
        series = {name: [p for p in line if math.isfinite(sum(p))] for name, line in self.series.items()}
        points = [point for line in series.values() for point in line]
        across = _Axis([x for x, _ in points], _LEFT, _WIDTH - _RIGHT)
        up = _Axis([y for _, y in points], _HEIGHT - _BOTTOM, _TOP)
        parts = [_frame(across, up, self.x_label, self.y_label)]
        for n, (name, line) in enumerate(series.items()):
            path = " ".join(f"{across(x):.1f},{up(y):.1f}" for x, y in line)
            dots = "".join(
                f'<circle cx="{across(x):.1f}" cy="{up(y):.1f}" r="2.5">'
                f"{_tip(f'{name}: {self.x_label} {x:.4g}, {self.y_label} {y:.4g}')}</circle>"
                for x, y in line
            )
            key = _HEIGHT + 12 + 20 * n
            parts.append(
                f'<g class="series s{n % _COLOURS}{" dashed" * (n >= _COLOURS)}"><polyline points="{path}"/>'
                f'{dots}<polyline points="{_LEFT},{key} {_LEFT + 22},{key}"/></g>'
                + _text(_LEFT + 30, key, name, "start", "label")
            )
        return Drawing(_WIDTH, _HEIGHT + 8 + 20 * len(series), "".join(parts))


@dataclass(frozen=True, slots=True)
class Differences:
    """A bar for each topic, from the greatest gain to the greatest loss."""

    title: str
    differences: Mapping[str, float]
    y_label: str = "Difference"
    notes: Sequence[str] = ()

    def draw(self) -> Drawing:
        ordered = sorted(self.differences.items(), key=lambda item: -item[1])
        across = _Axis([0, max(len(ordered), 5)], _LEFT, _WIDTH - _RIGHT)
        up = _Axis([0, *self.differences.values()], _HEIGHT - _BOTTOM, _TOP)
        pitch = across(1) - across(0)
        bars = "".join(
            f'<rect class="{"gain" if value > 0 else "loss"}" x="{across(n):.2f}" '
            f'y="{up(max(value, 0)):.1f}" '
            f'width="{pitch - 1 if pitch > 4 else pitch + 0.3:.2f}" height="{abs(up(value) - up(0)):.1f}">'
            f"{_tip(f'{topic}: {value:+.4f}')}</rect>"
            for n, (topic, value) in enumerate(ordered)
            if value
        )
        return Drawing(_WIDTH, _HEIGHT, _frame(across, up, "Topics, by difference", self.y_label) + bars)


@dataclass(frozen=True, slots=True)
class HeatMap:
    """A value for each row and column, such as MAP by document and query scheme. None and NaN stay blank."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    row_label: str = ""
    column_label: str = ""
    notes: Sequence[str] = ()

    def draw(self) -> Drawing:
        cells = {
            (row, column): float(value)
            for row, values in enumerate(self.values)
            for column, value in enumerate(values)
            if value is not None and math.isfinite(value)
        }
        low, high = min(cells.values(), default=0), max(cells.values(), default=0)
        size = max(12, min(44, 840 // max(len(self.rows), len(self.columns), 1)))
        left, top = (30 + 7 * max(map(len, names), default=0) for names in (self.rows, self.columns))
        right, bottom = left + size * len(self.columns), top + size * len(self.rows)
        parts = [
            _text((left + right) / 2, 9, self.column_label, "middle", "label"),
            _text(9, (top + bottom) / 2, self.row_label, "middle", "label", upright=True),
        ]
        for n, name in enumerate(self.rows):
            parts.append(_text(left - 5, top + size * (n + 0.5), name, "end", "code"))
        for n, name in enumerate(self.columns):
            parts.append(_text(left + size * (n + 0.5), top - 5, name, "start", "code", upright=True))
        # The best cells come last, so that no neighbour covers their outline.
        for (row, column), value in sorted(cells.items(), key=lambda cell: cell[1]):
            parts.append(
                f'<rect class="cell{" best" * (value == high)}" '
                f'x="{left + size * column}" y="{top + size * row}" '
                f'width="{size}" height="{size}" fill="{_viridis((value - low) / (high - low or 1))}">'
                f"{_tip(f'{self.rows[row]}, {self.columns[column]}: {value:.4f}')}</rect>"
            )
        for step in range(40):
            parts.append(
                f'<rect class="cell" x="{left + 50 + 5 * step}" y="{bottom + 16}" width="5" height="12" '
                f'fill="{_viridis(step / 39)}"/>'
            )
        parts.append(_text(left, bottom + 22, f"{low:.4f}", "start"))
        parts.append(_text(left + 258, bottom + 22, f"{high:.4f} (outlined)", "start"))
        return Drawing(max(right + 4, left + 380), bottom + 36, "".join(parts))


Chart = Curves | Differences | HeatMap


class _Axis:
    """Maps values to pixels, between round ticks that enclose them."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = min(values, default=0), max(values, default=1)
        high = high if high - low > 1e-9 else low + 1
        power = 10.0 ** math.floor(math.log10((high - low) / 8))
        step = next(power * n for n in (1, 2, 5, 10) if power * n * 8 >= high - low)
        self.ticks = [
            n * step for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
        ]
        self._start, self._scale = start, (end - start) / (self.ticks[-1] - self.ticks[0])

    def __call__(self, value: float) -> float:
        return self._start + (value - self.ticks[0]) * self._scale


def _frame(across: _Axis, up: _Axis, x_label: str, y_label: str) -> str:
    floor, right = _HEIGHT - _BOTTOM, _WIDTH - _RIGHT
    parts = [
        _text((_LEFT + right) / 2, _HEIGHT - 12, x_label, "middle", "label"),
        _text(10, (_TOP + floor) / 2, y_label, "middle", "label", upright=True),
        *(_text(across(tick), floor + 14, f"{tick:g}", "middle") for tick in across.ticks),
    ]
    for tick in up.ticks:
        parts.append(f'<path class="{"grid" if tick else "zero"}" d="M{_LEFT} {up(tick):.1f}H{right}"/>')
        parts.append(_text(_LEFT - 8, up(tick), f"{tick:g}", "end"))
    return "".join(parts)


def _text(x: float, y: float, text: str, anchor: str, style: str = "tick", *, upright: bool = False) -> str:
    place = f'transform="translate({x:.1f} {y:.1f}) rotate(-90)"' if upright else f'x="{x:.1f}" y="{y:.1f}"'
    return f'<text class="{style}" {place} text-anchor="{anchor}">{escape(text)}</text>'


def _tip(text: str) -> str:
    return f"<title>{escape(text)}</title>"


def _viridis(fraction: float) -> str:
    spans = list(pairwise(_VIRIDIS))
    at = min(int(fraction * len(spans)), len(spans) - 1)
    along = fraction * len(spans) - at
    return "#" + "".join(f"{round(a + (b - a) * along):02x}" for a, b in zip(*spans[at], strict=True))
