"""Shell completion of the subcommands. Hydra completes the settings."""

import os

COMMANDS_WITH_SETTINGS = ("check", "show", "report")


def complete_subcommands(request: list[str]) -> bool:
    """Print those that fit the line being typed. Returns whether Hydra has something to add."""
    from skelexp.cli.main import COMMANDS

    line = os.environ.get("COMP_LINE", "")
    if not (line.strip() and any(word.startswith("query=") for word in request)):
        return True
    program, *words = line.split()
    typing = "" if line.endswith(" ") or not words else words.pop()
    if not words:
        for command in COMMANDS:
            if command.startswith(typing):
                print(command)
    elif words[0] in COMMANDS and words[0] not in COMMANDS_WITH_SETTINGS:
        return False  # the shell offers files
    # Hydra's own reading of the line fails on a subcommand, and on a flag between settings.
    settings = [word for word in words if "=" in word and not word.startswith("-")]
    os.environ["COMP_LINE"] = " ".join([program, "-m", *settings, typing])
    return not typing.startswith("-")
