"""The templates of the plots and the report. The page adds its own to them."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len

from driftnose.messages import count, listing, percent
from driftnose.project import accuracy_text, amount_text
from driftnose.report.text import moment, shorten, signed

LOADER = ChoiceLoader([PackageLoader("driftnose.report", folder) for folder in ("templates", "static")])


templates = Environment(
    loader=LOADER,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(
    accuracy=accuracy_text,
    amount=amount_text,
    cells=cell_len,
    counted=count,
    listing=listing,
    moment=moment,
    number="{:,}".format,
    percent=percent,
    shorten=shorten,
    signed=signed,
)
