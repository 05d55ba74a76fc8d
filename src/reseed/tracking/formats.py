"""Records of every released format, as today's."""

from typing import Any, TypeVar

from reseed.errors import ReseedError
from reseed.records import FORMAT, DataRecord, RunIdentity, SweepRecord

Record = TypeVar("Record")

RENAMED_SINCE_1: dict[type, dict[str, str]] = {
    RunIdentity: {"fingerprint": "representation", "resampling": "subsampling"},
    SweepRecord: {"fingerprint": "representation"},
}


def current(kind: type[Record], version: int | str, fields: dict[str, Any]) -> Record:
    if int(version) > FORMAT:
        raise ReseedError(
            f"This store holds runs in format {version}, and this reseed reads formats up to "
            f"{FORMAT}. Upgrade reseed."
        )
    if int(version) == 1:
        names = RENAMED_SINCE_1.get(kind, {})
        fields = {names.get(name, name): value for name, value in fields.items()}
        if kind is DataRecord:  # its runs go by its fingerprint
            fields |= {"representation": fields["fingerprint"], "cohort": ""}
    return kind(**fields)
