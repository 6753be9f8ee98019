"""What the search finds. It says nothing of points."""

from dataclasses import dataclass, field

from autograder.diagnosis.catalogue import Variant
from autograder.diagnosis.variations import Variation
from autograder.harness.rubric import CaseRun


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
    def lines(self) -> list[str]:
        """The rubric lines that it accounts for."""
        return self.failed_lines or [line for each in self.mistakes for line in each.costs]
