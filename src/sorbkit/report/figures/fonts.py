"""Fonts for users' labels, in whatever script they are."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry
from matplotlib.ft2font import FT2Font

# Matplotlib brings the first. The others are what Windows, macOS and Linux have for Chinese, and look best beside it.
_USUAL = ("DejaVu Sans", "Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC")
# This font has a box for every character.
_BOXES = ("Last Resort", "LastResort", ".LastResort")


def usual_families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in _USUAL if name in installed]


@cache
def _installed() -> list[FontEntry]:
    """A font of each family, the plain ones first. Matplotlib's own list lacks those that were installed after it."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):  # not a font that Matplotlib can draw
            manager.addfont(path)
    families = {font.name: font for font in manager.ttflist if not font.name.startswith(_BOXES)}
    return sorted(families.values(), key=lambda font: ("Sans" not in font.name, font.name))


def families_with(characters: set[str]) -> list[str]:
    """Installed families that between them have as many of the characters as any do."""
    families, lacking = [], set(characters)
    for font in _installed():
        with suppress(OSError, RuntimeError):  # it was removed after Matplotlib listed it
            face = FT2Font(font.fname, face_index=font.index)
            if has := {character for character in lacking if face.get_char_index(ord(character))}:
                families.append(font.name)
                lacking -= has
    return families
