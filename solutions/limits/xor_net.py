def xor_network():
    """Return hidden, output. Each unit is a list of its weights, followed by its bias."""
    ### BEGIN SOLUTION
    either = [1, 1, -0.5]
    both = [1, 1, -1.5]
    output = [1, -1, -1]
    return [either, both], output
    ### END SOLUTION
