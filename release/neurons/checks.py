"""The self-checks of the `neurons` assignment, in the order in which they are reported."""

import neurons_checks_basics
import neurons_checks_order
import neurons_checks_relations
import neurons_checks_rules
from selfcheck import checks_in

CHECKS = checks_in(
    neurons_checks_basics, neurons_checks_rules, neurons_checks_relations, neurons_checks_order
)
