"""A real Jupyter server, with JupyterLab and the formgrader."""

import json
import subprocess
import time
from contextlib import contextmanager

from support.commands import SCRIPTS, Commands


@contextmanager
def jupyter_server(course, scratch):
    """Gives its `url` and `token`."""
    runtime = scratch / "runtime"
    command = [SCRIPTS / "jupyter-server", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--LabApp.extension_manager=readonly"]
    environment = Commands(course).environment | {
        "JUPYTER_RUNTIME_DIR": str(runtime),
        "JUPYTERLAB_WORKSPACES_DIR": str(scratch / "workspaces"),
    }
    with subprocess.Popen(
        command, cwd=course, env=environment, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while not (found := [p for p in runtime.glob("jpserver-*.json") if p.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.1)
            yield json.loads(found[0].read_text())
        finally:
            server.terminate()
