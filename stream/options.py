"""Options that several commands share. Every option has a `TEXTSEAM_` environment variable."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..schemas.limits import DEFAULT_FALSE_ALARM_RATE

Command = TypeVar("Command", bound=Callable[..., Any])


def option(flag: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    """`click.option`, with `--state-dir` also read from `TEXTSEAM_STATE_DIR`."""
    variable = "TEXTSEAM_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    shown: dict[str, Any] = {"envvar": variable, "show_envvar": True, "show_default": True}
    return click.option(flag, *names, **(shown | settings))


model_option = option("--model", default="default", help="default, paper, or a model folder.")
false_alarm_rate_option = option(
    "--false-alarm-rate",
    type=click.FloatRange(0, 1, min_open=True),
    default=DEFAULT_FALSE_ALARM_RATE,
    help="Upper bound on the share of clean documents that get any section (not paper).",
)
json_option = option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
