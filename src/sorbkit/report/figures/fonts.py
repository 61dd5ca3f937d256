"""Fonts for users' labels, in whatever script they are."""

from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

# Matplotlib brings the first. The others are what Windows, macOS and Linux have for Chinese, and look best beside it.
_USUAL = ("DejaVu Sans", "Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC")
# This font has a box for every character.
_BOXES = ("Last Resort", "LastResort", ".LastResort")


def usual_families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in _USUAL if name in installed]


@cache
def _installed() -> dict[str, FT2Font]:
    """A font of each family that can be drawn at any size. Matplotlib's own list lacks those installed after it."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        try:
            manager.addfont(path)
        except (OSError, RuntimeError, ValueError):
            continue  # not a font that Matplotlib can draw
    names = {font.name for font in manager.ttflist if not font.name.startswith(_BOXES)}
    fonts = {}
    for name in sorted(names, key=lambda name: (name not in _USUAL, "Sans" not in name, name)):
        try:
            fonts[name] = font_manager.get_font(manager.findfont(font_manager.FontProperties(family=[name])))
        except (OSError, RuntimeError, ValueError):
            continue
    return fonts


def families_with(characters: set[str]) -> list[str]:
    """Installed families that between them have as many of the characters as any do."""
    families, lacking = [], set(characters)
    for name, font in _installed().items():
        if has := {character for character in lacking if font.get_char_index(ord(character))}:
            families.append(name)
            lacking -= has
    return families
