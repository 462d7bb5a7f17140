"""Draws each family's mean ratio as a bar on a logarithmic scale, in SVG."""

import math
from html import escape

WIDTH, LABELS_WIDTH, ROW_HEIGHT, TOP = 700, 130, 15, 58
TICKS = (0.5, 1, 2, 4, 8)
FASTER, SLOWER = "#1c71d8", "#e66100"


def position(ratio):
    ratio = min(max(ratio, TICKS[0]), TICKS[-1])
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LABELS_WIDTH + share * (WIDTH - LABELS_WIDTH - 50), 1)


def _text(x, y, words, anchor):
    return f'<text x="{x:g}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def _line(x, top, bottom, colour):
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}"/>'


def draw(bars):
    """Takes the (name, ratio, target or None) of each bar."""
    height = TOP + ROW_HEIGHT * len(bars) + 10
    title = "The fastest peer's time over ours, from Python. A black mark is the target."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}"'
        ' font-family="sans-serif" font-size="11">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        _text(WIDTH / 2, 20, title, "middle"),
    ]
    for tick in TICKS:
        parts.append(_line(position(tick), TOP - 6, height - 6, "#555" if tick == 1 else "#ddd"))
        parts.append(_text(position(tick), TOP - 12, f"{tick:g}", "middle"))
    for i, (name, ratio, target) in enumerate(sorted(bars, key=lambda bar: -bar[1])):
        y = TOP + i * ROW_HEIGHT
        left, right = sorted([position(1), position(ratio)])
        parts.append(_text(LABELS_WIDTH - 8, y + 10, name, "end"))
        parts.append(
            f'<rect x="{left}" y="{y + 1}" width="{right - left:.1f}" height="{ROW_HEIGHT - 4}"'
            f' fill="{FASTER if ratio >= 1 else SLOWER}"/>'
        )
        if target:
            parts.append(_line(position(target), y - 1, y + ROW_HEIGHT - 1, "black"))
        parts.append(_text(max(right, position(target or 1)) + 5, y + 10, f"{ratio:.2f}", "start"))
    return "\n".join([*parts, "</svg>", ""])
