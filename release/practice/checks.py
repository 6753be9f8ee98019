"""The self-checks of the `practice` assignment, in the order in which they are reported."""

import practice_checks_devices
import practice_checks_models
from selfcheck import checks_in

CHECKS = checks_in(practice_checks_models, practice_checks_devices)
