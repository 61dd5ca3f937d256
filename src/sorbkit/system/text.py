"""Text as people paste it."""

import re
import unicodedata


def tidy(text: str) -> str:
    """Text with ordinary spaces, letters and digits, and no control characters."""
    text = re.sub(r"\x1b\[[\d;]*m|[\u200b\ufeff\u00ad]", "", unicodedata.normalize("NFKC", text))
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
