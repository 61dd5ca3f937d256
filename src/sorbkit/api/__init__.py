"""The jobs as plain functions, and Model.

A front imports a job from its module here. The few general tools for showing a result are below; they load at once.
"""

from sorbkit.system.display import aligned, capitalised, cell_text, counted, templates
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message, collected_remarks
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
    "capitalised",
    "cell_text",
    "collected_remarks",
    "counted",
    "plainly",
    "templates",
    "to_json",
]
