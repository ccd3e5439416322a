"""Build the manual from the Markdown pages, the commands' help and the docstrings.

    python3 run.py python tools/build_manual.py NEW_FOLDER

build_site.py runs this. Zensical does the work, as tools/manual/zensical.toml says.
"""

import argparse
import inspect
import json
import re
import shutil
import sys
import tempfile
from importlib import metadata, resources
from pathlib import Path
from types import ModuleType

import zensical

import sdline
from sdline.cli.app import _COMMANDS, _app

ROOT = Path(__file__).resolve().parents[1]
PARTS = ROOT / "tools" / "manual"
# The page for a missing address works only at a server's root.
_UNUSED = shutil.ignore_patterns("404.html", "sitemap.xml", "classic", "git-revision-*", "*.py")
_ICON_LICENCES = [
    "fontawesome/LICENSE.txt",
    "lucide/LICENSE",
    "material/LICENSE",
    "octicons/LICENSE",
]


def build(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = shutil.copytree(PARTS, Path(scratch, "project"))
        docs = shutil.copytree(ROOT / "docs", project / "docs", dirs_exist_ok=True)
        shutil.copytree(ROOT / "examples", docs / "examples")
        for name, text in _pages().items():
            (docs / name).write_text(text, encoding="utf-8")
        zensical.build(str(project / "zensical.toml"), {"clean": True, "strict": True})
        shutil.copytree(project / "site", folder, ignore=_UNUSED)


def _pages() -> dict[str, str]:
    """They all go in one folder, with the README's table of tasks on the front page."""
    paths = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), PARTS / "docs" / "index.md"]
    pages = {path.name: _relinked(path.read_text(encoding="utf-8")) for path in paths}
    readme = pages.pop("README.md")
    tasks = re.search(r"^## Manual\n(.*?)(?=^## |\Z)", readme, re.M | re.S)
    if tasks is None:
        raise RuntimeError("The front page needs the README's section '## Manual'.")
    examples = sorted(path.name for path in (ROOT / "examples").iterdir())
    return pages | {
        "index.md": pages["index.md"].format(
            tasks=tasks[1], examples=", ".join(f"[{name}](examples/{name})" for name in examples)
        ),
        "overview.md": readme.replace(tasks[0], ""),
        "commands.md": _commands(),
        "sdline.md": _reference(sdline),
        "sdline.rtm.md": _reference(sdline.rtm),
        "licences.txt": _licences(),
    }


def _relinked(text: str) -> str:
    return re.sub(r"\]\((docs/|\.\./)", "](", text).replace("](README.md", "](overview.md")


def _commands() -> str:
    text = _app(list(_COMMANDS)).generate_docs()
    text = re.sub(r"(?s)## Table of Contents.*?(?=\*\*)", "", text)  # the theme has its own
    # Not "Commands", which would put the whole page first in a search for "decimal comma".
    text = text.replace("# sdline", "# Usage and options", 1)
    # The help is plain text, in which examples and tables are indented by two spaces.
    return re.sub(r"(?m)^(\w.*\n)((?:  \S.*\n(?:   .*\n)*)+)", r"\1\n```text\n\2```\n", text)


def _reference(module: ModuleType) -> str:
    page = f"::: {module.__name__}\n    options: {{heading_level: 1, members: false}}\n\n"
    page += "Every answer also has the members of [`Result`][sdline.Result], and an attribute for "
    page += "each of its keys in the [vocabulary](vocabulary.md).\n"
    for title, is_kind in (("Functions", inspect.isfunction), ("Classes", inspect.isclass)):
        page += f"\n## {title}\n"
        for name in module.__all__:
            if is_kind(value := getattr(module, name)):
                page += f"\n::: {module.__name__}.{name}\n    options: {_options(value)}\n"
    return page


def _options(value: type) -> str:
    """An answer is listed without its constructor, and without what it has just as `Result` has."""
    options = {"heading_level": 3}
    if inspect.isclass(value) and sdline.Result in value.__mro__[1:]:
        same = [m for m in vars(sdline.Result) if _doc(value, m) == _doc(sdline.Result, m)]
        options["filters"] = ["!^_", *(f"!^{member}$" for member in same)]
        options["merge_init_into_class"] = value is sdline.Summary  # the one that users make
    return json.dumps(options)


def _doc(owner: type, member: str) -> str | None:
    return inspect.getdoc(getattr(owner, member))


def _licences() -> str:
    theme = resources.files("zensical_ui") / "templates"
    files = {
        "sdline": ROOT / "LICENSE",
        "The theme's scripts": theme / "assets/javascripts/LICENSE",
        **{f"Icons: {name}": theme / ".icons" / name for name in _ICON_LICENCES},
        **{path.stem: path for path in sorted((PARTS / "licences").iterdir())},
    }
    texts = {name: file.read_text(encoding="utf-8") for name, file in files.items()}
    for package in ("zensical-ui", "mkdocstrings-python"):
        texts[package] = metadata.distribution(package).read_text("licenses/LICENSE")
    return "\n\n".join(f"===== {name} =====\n\n" + text for name, text in texts.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build sdline's manual as static files.")
    parser.add_argument("folder", type=Path, help="one that does not exist yet")
    try:
        build(parser.parse_args().folder)
    except (RuntimeError, OSError) as error:  # Zensical has named each broken link by now
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
