"""What the search finds. It says nothing of points."""

from dataclasses import dataclass, field

from autograder.diagnosis.catalogue import Variant
from autograder.diagnosis.variations import Variation
from autograder.harness.code_under_test import StudentError
from autograder.harness.rubric import CaseRun
from autograder.sandbox.session import Stopped


@dataclass
class Finding:
    """A fault, and the failing case that shows it."""

    mistakes: list[Variation]
    case: CaseRun
    variant: Variant
    """The reference that the case was compared with."""
    comparable: bool
    error: BaseException
    failed_lines: list[str] = field(default_factory=list)
    """The rubric lines that fail, if no variant of the reference explains them."""
    blamed: str | None = None
    """The mistake that a test named by itself."""
    behaviour: str = ""
    """A digest of which cases fail."""
    is_narrow: bool = False

    @property
    def is_endless(self) -> bool:
        return isinstance(self.error, Stopped) and self.error.is_endless

    @property
    def is_unwritten(self) -> bool:
        raised = self.error.raised if isinstance(self.error, StudentError) else None
        return bool(raised and raised.kind == "NotImplementedError" and not raised.is_leftover)

    @property
    def lines(self) -> list[str]:
        """The rubric lines that it accounts for."""
        return self.failed_lines or [line for each in self.mistakes for line in each.costs]


@dataclass
class Diagnosis:
    findings: list[Finding] = field(default_factory=list)
    clean_stages: set[str] = field(default_factory=set)
    """Those that pass with no allowance for any fault."""
    may_hide_more: bool = False
    """A known mistake kept some stage from being checked in full."""
