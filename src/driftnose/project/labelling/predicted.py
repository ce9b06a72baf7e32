"""Tables that hold the model's own results. A prediction told back would count as proof of itself."""

from driftnose.project.storage.records import Settings
from driftnose.readers import Table


def predicted_columns(table: Table, settings: Settings) -> list[str]:
    """The columns that ``predict`` filled in: labels beside their confidence, and amounts beside their interval."""
    found = [
        table.find(analyte)
        for analyte in getattr(settings, "amounts", ())
        if table.find(f"{analyte}_low") and table.find(f"{analyte}_high")
    ]
    if confidence := table.find("confidence"):
        cells = table.sample[confidence].drop_nulls()
        if cells.str.contains(r"^(0([.,]\d+)?|1([.,]0+)?|[\d.,]+ ?%)$").any():
            found.append(table.find("label") or (settings.label and table.find(settings.label)))
    return [column for column in found if column]
