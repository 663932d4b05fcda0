"""Compiling the paper, where LaTeX is installed."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from skelexp.report.latex import PAPER

PDF = "paper.pdf"
_INSTALL = (
    "Install TeX Live (Debian and Ubuntu: texlive-latex-recommended, texlive-fonts-recommended and"
    f" texlive-publishers) and run this again, or compile {PAPER} with figures/ elsewhere."
)
_SECONDS = 300


def compile_paper(folder: Path, date: int) -> str | None:
    """Adds the PDF to the folder, or returns why it could not. With a fixed date it is the same each time."""
    program = shutil.which("pdflatex")
    if not program:
        return f"pdflatex was not found. {_INSTALL}"
    # No shell, and no file outside the scratch folder but TeX's own.
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    env = os.environ | {"openin_any": "p", "openout_any": "p", "SOURCE_DATE_EPOCH": str(date)}
    env["max_print_line"] = "1000"  # or an error is cut at 79 letters
    with tempfile.TemporaryDirectory(prefix="skelexp-") as scratch:
        shutil.copy(folder / PAPER, scratch)
        shutil.copytree(folder / "figures", Path(scratch, "figures"))
        for draft in (["-draftmode"], []):  # the first pass only numbers the references
            try:
                done = subprocess.run(
                    [*command, *draft, PAPER],
                    cwd=scratch,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    timeout=_SECONDS,
                )
            except subprocess.TimeoutExpired:
                return f"pdflatex did not finish in {_SECONDS} seconds."
            if done.returncode:
                error = re.search(r"^! ?(.*)", done.stdout, re.MULTILINE)
                cause = error[1] if error else done.stderr.strip()[-200:] or f"exit status {done.returncode}"
                if place := re.search(r"^l\.(\d+) (.*)", done.stdout, re.MULTILINE):
                    cause += f" (line {place[1]} of {PAPER}, at “{place[2].strip()}”)"
                lacking = re.search("not found|not loadable", cause)
                return f"pdflatex stopped: {cause}" + (f" {_INSTALL}" if lacking else "")
        shutil.copyfile(Path(scratch, PDF), folder / PDF)
    return None
