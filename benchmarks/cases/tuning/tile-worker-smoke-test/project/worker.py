import logging

log = logging.getLogger(__name__)


def render(tiles):
    done = []
    for zoom, x, y in tiles:
        if max(x, y) >= 2**zoom:
            log.error("Tile %d/%d/%d is outside the grid", zoom, x, y)
        else:
            done.append(f"{zoom}/{x}/{y}.png")
    return done
