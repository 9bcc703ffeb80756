"""Fills in the templates of the page."""

from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from promisecheck.model.result import Report
from promisecheck.reports import summary
from promisecheck.reports.html.lanes.charts import charts_of
from promisecheck.reports.html.matrix import Column, matrices_of
from promisecheck.reports.html.timeline import timeline_of
from promisecheck.reports.scripts import script_of
from promisecheck.reports.terminal import printable


def as_html(reports: Sequence[Report]) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = _prose
    environment.globals.update(summary=summary, timeline_of=timeline_of, charts_of=charts_of)
    environment.globals["script_of"] = partial(script_of, reports=reports)
    columns = [
        Column(number, summary.label_of(report, reports), report)
        for number, report in enumerate(reports, 1)
    ]
    code = _asset("page.mjs")
    page = environment.get_template("page.html").render(
        conclusion=summary.conclusion(reports),
        caveat=summary.caveat(reports),
        words={summary.status_word(result) for report in reports for result in report.rules},
        columns=columns,
        matrices=matrices_of(columns),
        style=_asset("page.css"),
        code=code,
        code_hash=b64encode(sha256(code.encode()).digest()).decode(),
    )
    return printable(page).encode()


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _prose(text: str) -> Markup:
    """A sentence with its code spans, which are all the markup that a claim has."""
    return Markup(summary.CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))
