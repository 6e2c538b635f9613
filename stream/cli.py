"""The `textseam` command."""

import importlib
import logging
from typing import Any

import click

from ..schemas.errors import TextseamError

COMMANDS = (
    "demo",
    "detect",
    "worker",
    "publish",
    "watch",
    "replay",
    "evaluate",
    "train",
    "find",
    "repair",
    "encode",
    "corruption-benchmark",
)


class Commands(click.Group):
    """Loads each command from the module and function of its name, only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        module = importlib.import_module(f".commands.{name}", __package__)
        command: click.Command = getattr(module, name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TextseamError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="textseam")
@click.pass_context
def main(context: click.Context) -> None:
    """Find the passages of a document that came from somewhere else."""
    if context.invoked_subcommand != "worker":  # The worker's own log says it, as JSON.
        notices = logging.getLogger("textseam.operators.compiled")
        notices.setLevel(logging.INFO)
        notices.handlers = [logging.StreamHandler()]
