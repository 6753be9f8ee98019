"""A network for XOR. Any weights that work are right, so they are run, not compared."""

from autograder.suite import Mismatch, Table, points, show

from limits_xor import CORNERS, XOR, network_problem, run_network, separates_xor, unit

from .compare import call

# Other rules for a unit, by the mistake of designing a network for them.
MISREADINGS = {
    "hidden-zero-one": {"low": 0},
    "tie-negative": {"tie": -1},
    "threshold-for-bias": {"bias_sign": -1},
}


def network(work):
    found = call(work, "xor_network")
    if problem := network_problem(found):
        raise Mismatch(problem)
    return found


def labels(hidden, output, low=-1, tie=1, bias_sign=1):
    def fire(numbers, inputs):
        return unit([*numbers[:-1], bias_sign * numbers[-1]], inputs, tie)

    return [fire(output, [max(fire(each, x), low) for each in hidden]) for x in CORNERS]


def misreadings(hidden, output):
    return [name for name, rule in MISREADINGS.items() if labels(hidden, output, **rule) == XOR]


def failure(message, hidden, output):
    rows = [
        [show(x), show(fired), f"{label:+d}", f"{right:+d}"]
        for x, right in zip(CORNERS, XOR, strict=True)
        for fired, label in [run_network(hidden, output, x)]
    ]
    header = ["x", "your hidden units", "your output", "XOR"]
    return Mismatch(message, lambda: [Table("The corners", header, rows)])


@points(xor_net=1.5)
def test_hidden_layer(work):
    """The hidden units make the two classes separable"""
    hidden, output = network(work)
    fired = [run_network(hidden, output, x)[0] for x in CORNERS]
    # A misread rule is one slip, and the next line charges it.
    if not separates_xor(fired) and not misreadings(hidden, output):
        raise failure("No output unit could get XOR from these hidden units.", hidden, output)


@points(xor_net=1.5)
def test_network(work):
    """The network labels all four corners correctly"""
    hidden, output = network(work)
    got = labels(hidden, output)
    if got == XOR:
        return
    evidence = failure("The network does not give XOR.", hidden, output)
    inverted = got == [-label for label in XOR]
    names = ["network-inverted"] if inverted else misreadings(hidden, output)
    if len(names) != 1:
        raise evidence
    work.blame(names[0], evidence)
