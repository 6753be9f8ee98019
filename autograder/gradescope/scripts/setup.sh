#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. It installs into ../runtime.
set -euo pipefail
umask 022 # Student code may run as another user, and has to read the libraries.

source=$(cd "$(dirname "$0")" && pwd)
runtime=$(dirname "$source")/runtime

if ! python3 -m pip --version || ! python3 -c 'import ctypes; ctypes.CDLL("libseccomp.so.2")'; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip libseccomp2
fi

# The image's Python is older than the kit needs. uv finds or downloads the instructor's version.
python3 -m pip install --quiet --upgrade --target "$runtime/uv" 'uv>=0.8,<1'
uv=$runtime/uv/bin/uv
export UV_PYTHON_INSTALL_DIR=$runtime/python
"$uv" venv --no-project --clear --python "$(cat "$source/python-version.txt")" "$runtime/venv"
"$uv" pip install --compile-bytecode --python "$runtime/venv" -r "$source/requirements.txt"

# Fail the build now, rather than every student later.
bash "$source/run_autograder" --check
