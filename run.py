"""Run a command in this project's environment, setting it up first. Only Python is needed.

    python3 run.py sdline solve r=0.5 z_x=2
    python3 run.py pytest

It uses uv, and installs a private copy in .uv/ where there is none.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def find_uv() -> str:
    scripts = ROOT / ".uv" / ("Scripts" if os.name == "nt" else "bin")
    if found := shutil.which("uv") or shutil.which("uv", path=scripts):
        return found
    print("Installing uv in .uv/ ...", file=sys.stderr)
    venv.create(scripts.parent, with_pip=True)
    install = [str(scripts / "python"), "-m", "pip", "install", "--quiet", "uv"]
    subprocess.run(install, check=True, stdout=sys.stderr)
    return str(scripts / "uv")


def main() -> int:
    command = sys.argv[1:] or ["sdline", "--help"]
    # The product alone needs none of the test tools.
    packages = (
        ["--no-dev", "--extra", "web", "--extra", "formats"] if command[0] == "sdline" else []
    )
    try:
        return subprocess.call(
            [find_uv(), "run", "--project", str(ROOT), "--frozen", *packages, *command]
        )
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
