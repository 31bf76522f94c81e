"""The shell scripts that an agent ran, and the commands in them."""

from scoring.detectors.context.shell.scripts import Script, is_shell, scripts

__all__ = ["Script", "is_shell", "scripts"]
