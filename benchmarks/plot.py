"""Search runs against differences, as an SVG picture with logarithmic axes."""

from math import log

WIDTH, HEIGHT, LEFT, TOP = 190, 230, 46, 58
TICKS = (3, 10, 30, 100, 300)
STROKES = {
    "whybreak": 'stroke="#0969da" stroke-width="3"',
    "EnvBisect": 'stroke="#cf222e" stroke-width="2"',
    "EnvCause": 'stroke="#e8a300" stroke-width="2" stroke-dasharray="6 4"',
    "picire": 'stroke="#1a7f37" stroke-width="2"',
    "bound": 'stroke="#57606a" stroke-width="1.5" stroke-dasharray="2 3"',
}


def _share(value, low, high):
    return log(value / low) / log(high / low)


def _text(x, y, text, anchor="middle"):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{text}</text>'


def svg(sizes, panels):
    """`panels` maps a title to each line's values, one for each size."""
    whole = LEFT + len(panels) * (WIDTH + 24)
    parts = [f'<rect width="{whole}" height="{TOP + HEIGHT + 44}" fill="#fff"/>']

    def y(runs):
        return TOP + HEIGHT * (1 - _share(runs, TICKS[0], TICKS[-1]))

    for position, (name, stroke) in enumerate(STROKES.items()):
        left = LEFT + position * 130
        parts += [f'<path d="M{left} 18h30" {stroke}/>', _text(left + 36, 22, name, "start")]
    parts += [_text(LEFT - 6, y(tick) + 4, tick, "end") for tick in TICKS]
    parts += [_text(4, TOP - 12, "Search runs", "start"), _text(whole / 2, TOP + HEIGHT + 38, "Differences")]
    for position, (title, lines) in enumerate(panels.items()):
        left = LEFT + position * (WIDTH + 24)
        xs = [left + 8 + (WIDTH - 16) * _share(size, sizes[0], sizes[-1]) for size in sizes]
        parts.append(_text(left + WIDTH / 2, TOP - 12, title))
        parts += [f'<path d="M{left} {y(tick):.0f}h{WIDTH}" stroke="#d8dee4"/>' for tick in TICKS]
        parts += [_text(x, TOP + HEIGHT + 18, f"{size:,}") for x, size in zip(xs, sizes, strict=True)]
        for name, values in lines.items():
            points = " ".join(f"{x:.0f},{y(value):.0f}" for x, value in zip(xs, values, strict=True))
            parts.append(f'<polyline points="{points}" fill="none" {STROKES[name]}/>')
    frame = f'viewBox="0 0 {whole} {TOP + HEIGHT + 44}" font-family="sans-serif" font-size="12" fill="#24292f"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>\n' + "\n".join(parts) + "\n</svg>\n"
