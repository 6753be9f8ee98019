from autograder.cli.common import Commands

COMMANDS: Commands = {}
