"""The `actionscape` command."""

import argparse
import os
import shutil
import sys
from pathlib import Path

TEMPLATE = ("Snakefile", "config.yaml", "envs", "presets", "profiles", "workflow")


def template_folder() -> Path:
    """A wheel carries the workflow; a checkout has it at its top."""
    package = Path(__file__).parent
    return package / "template" if (package / "template").is_dir() else package.parents[1]


def init(folder: Path) -> None:
    """Copy the workflow into a folder. If any of its files is there already, copy nothing."""
    source = template_folder()
    everything = (path for name in TEMPLATE for path in (source / name, *(source / name).rglob("*")))
    files = [path.relative_to(source) for path in everything if path.is_file() and "__pycache__" not in path.parts]
    if taken := next((folder / file for file in files if os.path.lexists(folder / file)), None):
        raise FileExistsError(f"{taken} exists, and init overwrites nothing; choose another folder")
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
    for file in files:
        # Without permissions: the installed package may be read-only, and the copy is for editing.
        shutil.copyfile(source / file, folder / file)


def main() -> None:
    parser = argparse.ArgumentParser(prog="actionscape")
    commands = parser.add_subparsers(required=True)
    commands.add_parser("init", help="make a folder for a new study").add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    try:
        init(folder)
    except OSError as error:
        sys.exit(f"actionscape: {error}")
    print(f"Created {folder}. In it, edit config.yaml if you like, and run: snakemake --cores all")
