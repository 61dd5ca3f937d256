"""The jobs as plain functions, and Model.

A front imports a job from its module here. The few general tools for showing a result are below; they load at once.
"""

from sorbkit.system.display import aligned, cell_text, templates
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy, Values, plainly
from sorbkit.system.strict_json import JsonObject, to_json
from sorbkit.system.tasks import Progress

__all__ = [
    "InputError",
    "JsonObject",
    "Message",
    "Progress",
    "Remedy",
    "Values",
    "aligned",
    "cell_text",
    "plainly",
    "templates",
    "to_json",
]
