"""Build the page, with Python in a Pyodide worker, and the manual. See docs/site.md.

    python3 run.py python tools/build_site.py FOLDER

The first build needs npm and PyPI. What it fetches is kept in .site_cache/.
"""

import argparse
import gzip
import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import sdline
from sdline.core.writing import whole_file
from sdline.web.assets import page_files

ROOT = Path(__file__).resolve().parents[1]
PARTS = ROOT / "tools" / "site"
CACHE = ROOT / ".site_cache"
BYTECODE = "bytecode"
"""The folder, beside what was fetched, that keeps sdline's compiled modules."""
MANIFEST = ".sdline-site.json"
"""Lists the files that a build wrote. A later build touches no others."""

Files = dict[str, bytes]

_WHEEL_TAGS = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32"]
_PINS = ["package.json", "package-lock.json", "requirements.txt", "compile.mjs"]
_UNUSED = shutil.ignore_patterns(
    *("__pycache__", "tests", "f2py", "_pyinstaller", "include", "_examples"),
    *("*.pyi", "*.pxd", "*.a", "bin", "RECORD", "licenses"),
)
_UNUSED_IN_STDLIB = ("_pyrepl", "multiprocessing", "xmlrpc", "wsgiref", "dbm", "sqlite3")
# Some file servers do not know that .mjs is JavaScript.
_PYODIDE_FILES = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
}
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'none'"
)
# In a new tab, so that the page keeps a file that was dropped on it.
_MANUAL_LINK = (
    b'<a href="manual/" target="_blank" '
    b'style="align-self: center; padding: 0.4rem; color: var(--accent)">Manual</a>'
)


class BuildError(Exception):
    pass


class UnavailableError(BuildError):
    """Node.js or a registry is missing."""


def build(folder: Path, manual: Files | None = None) -> Files:
    """The manual is left out of `site_files`, which the service worker fetches and keeps."""
    earlier = _earlier_output(folder)
    files = site_files(_linked_to_manual(page_files()) if manual else page_files())
    files |= {f"manual/{name}": data for name, data in (manual or {}).items()}
    _write(folder, files, earlier)
    return files


def manual_files() -> Files:
    with tempfile.TemporaryDirectory() as scratch:
        _run([sys.executable, "tools/build_manual.py", f"{scratch}/manual"], ROOT)
        return _read(Path(scratch, "manual"))


def _linked_to_manual(page: Files) -> Files:
    tools = b'<div class="tools">'
    if tools not in page["index.html"]:
        raise BuildError(f"index.html needs {tools.decode()}, for the link to the manual.")
    return page | {"index.html": page["index.html"].replace(tools, tools + _MANUAL_LINK, 1)}


def site_files(page: Files) -> Files:
    """Each file of the site, by its path."""
    fetched = fetch()
    runtime = _read(fetched / "runtime")
    runtime_folder = f"runtime-{_digest(runtime)}"
    app = page | {
        "transport.js": (PARTS / "transport.js").read_bytes(),
        "worker.js": _filled("worker.js", runtime=runtime_folder),
        "sdline.bin": _sdline_bundle(fetched),
    }
    app_folder = f"app-{_digest(app | {'policy': _POLICY.encode()})}"
    index = app.pop("index.html").decode()
    files = {f"{runtime_folder}/{name}": data for name, data in runtime.items()}
    files |= {f"{app_folder}/{name}": data for name, data in app.items()}
    return files | {
        "licences.txt": _licences(fetched),
        ".nojekyll": b"",
        "index.html": _index(index, app_folder, app),
        "service-worker.js": _filled(
            "service-worker.js", files=" ".join(["./", *files]), build=app_folder
        ),
    }


def _index(html: str, folder: str, names: Mapping[str, bytes]) -> bytes:
    def moved(link: re.Match[str]) -> str:
        return f'{link[1]}="{folder}/{link[2]}"' if link[2] in names else link[0]

    charset = '<meta charset="utf-8">'
    if charset not in html:
        raise BuildError(f"index.html must start its head with {charset}.")
    added = f"""{charset}
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="referrer" content="no-referrer">
<link rel="license" href="licences.txt">"""
    return re.sub(r'\b(src|href)="([^"]+)"', moved, html).replace(charset, added, 1).encode()


def _filled(name: str, **values: str) -> bytes:
    text = (PARTS / name).read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: values[slot[1]], text).encode()


def _licences(fetched: Path) -> bytes:
    texts = _read(PARTS / "licences")
    notice = texts.pop("NOTICE.txt")
    texts = {"sdline": (ROOT / "LICENSE").read_bytes(), **texts}
    for wheel in sorted((fetched / "wheels").glob("*.dist-info")):
        found = {n: text for n, text in _read(wheel).items() if re.search("(?i)licen|copying", n)}
        texts |= {f"{wheel.stem}: {name}": text for name, text in found.items()}
    return notice + b"".join(f"\n\n===== {n} =====\n\n".encode() + t for n, t in texts.items())


def _sdline_bundle(fetched: Path) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        packages = Path(scratch, "packages")
        unused = shutil.ignore_patterns("__pycache__", "cli")
        shutil.copytree(Path(sdline.__file__).parent, packages / "sdline", ignore=unused)
        shutil.copy(PARTS / "in_worker.py", packages)
        _compile_changes(packages, fetched)
        return _bundled(packages)


def _compile_changes(packages: Path, fetched: Path) -> None:
    """Turn each .py into a .pyc, reusing what earlier builds made of the same name and text."""
    store, new = fetched / BYTECODE, {}
    store.mkdir(exist_ok=True)
    for source in list(packages.rglob("*.py")):
        kept = store / _digest({source.relative_to(packages).as_posix(): source.read_bytes()})
        if kept.exists():
            shutil.copy(kept, source.with_suffix(".pyc"))
            source.unlink()
        else:
            new[source.with_suffix(".pyc")] = kept
    if new:
        _run(["node", "compile.mjs", str(packages.parent)], fetched)
    for compiled, kept in new.items():
        with whole_file(kept) as draft:  # another build may be reading
            shutil.copy(compiled, draft)


def fetch() -> Path:
    """Pyodide and the wheels, and under runtime/ what the site takes from them."""
    pins = {name: (PARTS / name).read_bytes() for name in _PINS}
    ready = CACHE / _digest(pins | {"build": Path(__file__).read_bytes()})
    if ready.exists():
        return ready
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        draft = Path(scratch, "draft")
        _put(draft, pins)
        npm = ["npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
        _run(npm, draft, UnavailableError)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", "wheels"]
        pip += ["--no-deps", "--no-compile", "--only-binary", ":all:", *_WHEEL_TAGS]
        _run([*pip, "--require-hashes", "-r", "requirements.txt"], draft, UnavailableError)
        _put(draft / "runtime", _runtime(draft, Path(scratch, "source")))
        with suppress(OSError):  # another build may have finished first
            draft.rename(ready)
    return ready


def _runtime(fetched: Path, source: Path) -> Files:
    """As bytecode, since to compile would take a visitor longer than all the rest."""
    pyodide = fetched / "node_modules" / "pyodide"
    with zipfile.ZipFile(pyodide / "python_stdlib.zip") as stdlib:
        used = [name for name in stdlib.namelist() if not name.startswith(_UNUSED_IN_STDLIB)]
        stdlib.extractall(source / "stdlib", used)
    shutil.copytree(fetched / "wheels", source / "libraries", ignore=_UNUSED)
    _run(["node", "compile.mjs", str(source)], fetched)
    return {new: (pyodide / old).read_bytes() for old, new in _PYODIDE_FILES.items()} | {
        "python_stdlib.zip": _zipped(source / "stdlib"),
        "libraries.bin": _bundled(source / "libraries"),
    }


def _run(command: list[str], folder: Path, failure: type[BuildError] = BuildError) -> None:
    if (program := shutil.which(command[0])) is None:
        raise UnavailableError(f"{command[0]} is not installed. Install Node.js, with npm.")
    ran = subprocess.run([program, *command[1:]], cwd=folder, capture_output=True, text=True)
    if ran.returncode:
        said = re.sub(r"\x1b\[[\d;]*m", "", ran.stderr or ran.stdout).strip()[-1500:]  # no colours
        tampered = re.search("EINTEGRITY|DO NOT MATCH THE HASHES", ran.stderr)
        raise (BuildError if tampered else failure)(f"{' '.join(command[:4])} failed:\n{said}")


def _read(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _put(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _zipped(folder: Path) -> bytes:
    """Without dates, so that the same sources give the same build."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in _read(folder).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _bundled(folder: Path) -> bytes:
    """For worker.js. A browser unpacks gzip much faster than its Python unpacks a zip."""
    files = _read(folder)
    sizes = json.dumps({name: len(data) for name, data in files.items()})
    return gzip.compress(b"".join([f"{sizes}\n".encode(), *files.values()]), 6, mtime=0)


def _digest(files: Files) -> str:
    each = [(name, hashlib.sha256(data).hexdigest()) for name, data in sorted(files.items())]
    return hashlib.sha256(json.dumps(each).encode()).hexdigest()[:12]


def _earlier_output(folder: Path) -> set[str]:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    try:
        listed = set(json.loads((folder / MANIFEST).read_bytes())["files"])
        if all((folder / name).resolve().is_relative_to(folder.resolve()) for name in listed):
            return listed
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise BuildError(f"{folder} is not an earlier build of the site. Name a new or empty folder.")


def _write(folder: Path, files: Files, earlier: set[str]) -> None:
    """The new page goes in after its files, and before the old ones are removed."""
    for name in sorted(files.keys() - earlier):
        if (folder / name).exists():
            raise BuildError(f"{folder / name} was not written by a build. Move it away.")

    def manifest(names: set[str]) -> Files:
        return {MANIFEST: json.dumps({"files": sorted(names)}, indent=1).encode()}

    _put(folder, manifest(earlier | set(files)) | files)
    for name in earlier - set(files):
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # unless it is empty by now
            (folder / name).parent.rmdir()
    _put(folder, manifest(set(files)))


def main() -> int:
    parser = argparse.ArgumentParser(description="Build sdline's page and manual as static files.")
    parser.add_argument("folder", type=Path, help="new, empty, or an earlier build")
    folder = parser.parse_args().folder
    try:
        size = sum(map(len, build(folder, manual_files()).values()))
    except (BuildError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"Built {folder} ({size / 1e6:.1f} MB). To try it: python3 -m http.server -d {folder}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
