"""Lets common libraries do without what the sandbox forbids, where that changes no result."""

import os
import sqlite3
from typing import Any
from urllib.parse import quote

from autograder.sandbox.inside.shell import SHELL


def adapt() -> None:
    connect: Any = sqlite3.connect

    def connect_without_locks(database: Any, *arguments: Any, **options: Any) -> Any:
        """No other process can open the file."""
        name = os.fsdecode(database)
        if options.get("uri"):
            name += "&nolock=1" if "?" in name else "?nolock=1"
        elif name not in ("", ":memory:"):
            name = f"file:{quote(name)}?nolock=1"
        return connect(name, *arguments, **options | {"uri": True})

    for module in (sqlite3, sqlite3.dbapi2):
        vars(module)["connect"] = connect_without_locks
    # autoreload reads the file of every module, this kit's included.
    SHELL.extension_manager.loaded.add("autoreload")
    for magic in ("autoreload", "aimport"):
        SHELL.register_magic_function(lambda _: None, magic_name=magic)
