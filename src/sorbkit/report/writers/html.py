"""A page as HTML that needs no other file."""

import base64

from sorbkit.report.page import SIMULATED, Chart, Page
from sorbkit.system.display import templates
from sorbkit.system.messages import Message


def page_html(page: Page, svg: dict[Chart, bytes], warning: Message | None = None, template: str = "page.html") -> str:
    """The template `notebook.html` gives a part of a page, which leaves the notebook's own styles alone."""
    pictures = {chart: base64.b64encode(own).decode() for chart, own in svg.items() if chart in page.numbers}
    warnings = [*[SIMULATED] * page.simulated, *filter(None, [warning])]
    return templates("sorbkit.report").get_template(template).render(page=page, pictures=pictures, warnings=warnings)
