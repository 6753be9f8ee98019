from typing import NamedTuple


class Finding(NamedTuple):
    subject: str
    text: str
    is_fault: bool = False
    """The text then says what to do."""
