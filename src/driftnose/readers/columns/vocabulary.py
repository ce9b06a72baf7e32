"""What a column's name says about it: the words that laboratories use for things that are not sensors."""

import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

ID_NAMES = (
    *("id", "sampleid", "sample", "measurementid", "samplename", "sampleno", "样品编号", "样本编号", "编号"),
    "rowname",
)
LABEL_NAMES = (
    *("label", "class", "gas", "analyte", "substance", "odour", "odor", "smell", "scent", "target"),
    *("标签", "类别", "气体"),
)

AMBIENT = "is named like an ambient condition"
CONCENTRATION = "is named like a concentration"
AN_ID, A_TIME, A_CODE = "is named like an id", "is named like a time", "is named like a counter or a code"
_KINDS = {
    AMBIENT: (
        r"temp|temperat\w+|tmp|tamb|degc|celsius|hum|humid\w*|humedad|\w*feuchte?\w*|rh|ah|press|pressure|pres|baro\w*"
        r"|\w*druck|pression|hpa|altitude|dew|dewpoint|ambient|flow|flowrate|airflow|wind|battery|vbat|latitude"
        r"|longitude|lat|lon|\w*(?:温度|湿度|气压|压力|流量|海拔)\w*"
    ),
    AN_ID: r"id|uid|uuid|serial|barcode|sampleid|\w*(?:编号|序号)",
    A_TIME: (
        r"time|timestamp|ts|datetime|date|datum|zeit|fecha|epoch|unix|elapsed|uptime|millis|seconds?|secs?|minutes?"
        r"|hours?|days?|weeks?|months?|years?|age|duration|\w*(?:时间|日期)\w*"
    ),
    CONCENTRATION: (r"conc|concentra\w+|konzentration|ppmv?|ppbv?|dose|dilution|amount|purity|\w*浓度\w*"),
    A_CODE: (
        r"index|idx|row|rownum|nr|num|number|counter|seq|sequence|unnamed|order|sample|measurement|run|trial|rep"
        r"|repeat|replicate|repetition|batch|lot|session|experiment|cycle|device|board|chip|unit|vial|position"
        r"|operator|subject|patient|site|fold|code|label|class|target|category|\w*(?:批次|标签|类别)"
    ),
}
_SENSOR = re.compile(
    r"\b(?:s|r|ch|chan|channel|sensor|sens|adc|mq|tgs|mics|mos|mox|qcm|传感器) \d|\b(?:adc|resistance|conductance)\b"
)
_STATE = re.compile(r"\b(?:status|state|flags?|err|error|valid|stab|stable|mode|step|stage|phase)\b")
_SAMPLE = re.compile(
    r"(?:sample|specimen|lot|group|bottle|jar|vial|bag|subject|patient|recording|probe|charge|muestra|lote)"
    r"(?: ?(?:id|no|nr|name|number|code))?|(?:样品|样本|批)(?:编?号)?"
)


def names_a_sensor(name: str) -> bool:
    """Whether a name has a part such as ``s3``, ``MQ-135`` or ``resistance``."""
    return bool(_SENSOR.search(name_words(name)))


def names_a_state(name: str) -> bool:
    """Whether a name, such as ``A_status`` or ``heater_step``, may be that of an instrument's state."""
    return bool(_STATE.search(name_words(name)))


def names_a_sample(name: str) -> bool:
    """Whether a name, such as ``lot`` or ``Bottle No``, is that of a thing that may be measured several times."""
    return bool(_SAMPLE.fullmatch(name_words(name)))


def note_kinds(names: Sequence[str]) -> list[str | None]:
    """For each name of a header, why it is not a sensor's, or None if it may be.

    Examples
    --------
    >>> note_kinds(["NO", "No.", "s1_rise_time", "ChamberTemp"])
    [None, 'is named like a counter or a code', None, 'is named like an ambient condition']
    """
    shapes = [re.sub(r"\d+", "0", name_words(name)) for name in names]
    counts, letters = Counter(shapes), {ord(name) for name in names if len(name) == 1}
    lettered = {chr(letter) for letter in letters if {letter - 1, letter - 2} <= letters}  # the H of A, B, … H
    return [
        _kind(name, in_series=(counts[shape] >= 4 and "0" in shape) or name in lettered)
        for name, shape in zip(names, shapes, strict=True)
    ]


def name_words(name: str) -> str:
    """A name's words and numbers in lower case, with a space between them."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", name))
    return " ".join(re.findall(r"\d+|[^\W\d_]+", spaced.casefold()))


def _kind(name: str, *, in_series: bool) -> str | None:
    """``in_series`` says that several columns differ from this one only by a number, as channels do."""
    words, bare = name_words(name), name_words(re.sub(r"[(\[/].*", "", name))
    kind = next((kind for kind, pattern in _KINDS.items() if re.search(rf"\b(?:{pattern})\b", words)), None)
    if kind == AMBIENT:
        heater_step = re.search(r"\btemp\w* \d{3}\b|\b\d{3} (?:degc|celsius)\b", words)
        return None if heater_step else kind
    if kind == AN_ID:
        return kind
    if in_series or names_a_sensor(name):
        return None
    if kind:
        return kind
    if bare in ("t", "h", "p", "t c", "r h") or "°" in name or "℃" in name:
        return A_TIME if name.startswith("t") and "°" not in name else AMBIENT
    if bare in ("ms", "t s", "t ms"):
        return A_TIME
    if re.fullmatch(r"column \d+", name):
        return "has no name"
    # NO is nitric oxide, and No. is a number.
    if re.fullmatch(r"(?:.*[ _])?(?:No\.?|no\.|NO\.)|#|n|N°", name):
        return A_CODE
    return None
