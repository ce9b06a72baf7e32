"""What a user can say about how to read a file."""

from dataclasses import dataclass
from io import BytesIO, TextIOWrapper

from driftnose.errors import InputError, Remedy

ENCODINGS = ("gb18030", "cp1252", "utf-16")
DELIMITERS = (",", ";", "tab", "|", "space")
_NAMED_DELIMITERS = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadingOptions:
    """Choices that settle what a file leaves open. A refusal names the one that it needs as its remedy.

    Attributes
    ----------
    delimiter : str, optional
        The character between cells, or ``"tab"`` or ``"space"``.
    encoding : str, optional
        Of text that is not UTF-8, such as ``"gb18030"``.
    decimal : {".", ","}, optional
        The decimal mark. It is needed only if every reading could have either, as ``1,234`` can.
    sheet : str, optional
        The sheet of a workbook that has several tables.
    heater_profile : str, optional
        The profile to read, of Bosch recordings that have several.
    fill_down : str, optional
        A column whose empty cells repeat the cell above, as merged cells do once they are saved as CSV.

    Examples
    --------
    >>> ReadingOptions(delimiter="tab").delimiter
    '\\t'
    """

    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    heater_profile: str | None = None
    fill_down: str | None = None

    def __post_init__(self) -> None:
        if given := self.delimiter:
            object.__setattr__(self, "delimiter", mark := _NAMED_DELIMITERS.get(given.lower(), given))
            if len(mark) > 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n':
                remedy = Remedy("delimiter", "Name the one character between cells", DELIMITERS)
                raise InputError(f"Cells cannot be parted by {given!r}.", remedy)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        try:
            TextIOWrapper(BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            remedy = Remedy("encoding", "Name a usual one", ENCODINGS)
            raise InputError(f"There is no encoding {self.encoding!r}.", remedy) from error


NO_OPTIONS = ReadingOptions()
