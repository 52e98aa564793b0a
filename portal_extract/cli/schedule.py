"""Print a systemd service and timer, or a crontab line."""

import getpass
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from portal_extract.cli.common import config_path, say
from portal_extract.errors import UsageError
from portal_extract.operate import units
from portal_extract.operate.job import ScheduledJob, secret_variables

EXAMPLE = 'portal-extract schedule --cron "0 4 * * *" --output units\nportal-extract schedule --format cron'


def add_schedule_options(parser: ArgumentParser) -> None:
    parser.add_argument("--cron", metavar="EXPRESSION", help="default: cron under [schedule], else 04:00 every day")
    parser.add_argument("--timezone", metavar="NAME", help="default: timezone under [schedule], else the machine's")


def job_of(args: Namespace) -> ScheduledJob:
    path = config_path(args)
    if path is None:
        raise UsageError("there is no portal.toml here; write one with `portal-extract init URL`, or give --config")
    return ScheduledJob(path.absolute(), Path(args.store).absolute(), args.cron, args.timezone)


def configure(parser: ArgumentParser) -> None:
    add_schedule_options(parser)
    parser.add_argument("--format", choices=("systemd", "cron"), default="systemd", help="default: systemd")
    parser.add_argument("--output", metavar="DIR", type=Path, help="write the two systemd units into this folder")
    parser.add_argument("--name", default="portal-extract", help="of the units; default: portal-extract")
    parser.add_argument("--user", action="store_true", help="make units for `systemctl --user`")
    parser.add_argument(
        "--env-file", metavar="FILE", type=Path, help="NAME=value lines; default: portal.env, if the config needs any"
    )


def run(args: Namespace) -> int:
    if not re.fullmatch(r"\w[\w.-]*", args.name, re.ASCII):
        raise UsageError("--name may hold only letters, digits, dots, hyphens and underscores")
    if args.output and args.format == "cron":
        raise UsageError("--output is for systemd units; add the cron line with `crontab -e`")
    job = job_of(args)
    config = job.load()
    variables = secret_variables(config)
    beside_config = job.config_path.with_name("portal.env") if variables else None
    env_file = args.env_file.absolute() if args.env_file else beside_config

    if args.format == "cron":
        print(units.crontab_line(config.schedule, job.command, env_file))
        say("Add this line with `crontab -e`.")
    else:
        service = units.service_unit(job.command, env_file, None if args.user else getpass.getuser())
        _hand_over({f"{args.name}.service": service, f"{args.name}.timer": units.timer_unit(config.schedule)}, args)
    if variables:
        say(f"Set {', '.join(variables)} in {env_file}, as NAME='value' lines, and make it private (chmod 600).")
    return 0


def _hand_over(files: dict[str, str], args: Namespace) -> None:
    if args.output:
        args.output.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (args.output / name).write_text(text, encoding="utf-8", newline="\n")
    else:
        print("\n".join(f"# {name}\n{text}" for name, text in files.items()), end="")
    folder = "~/.config/systemd/user" if args.user else "/etc/systemd/system"
    systemctl = "systemctl --user" if args.user else "sudo systemctl"
    say(f"Put {' and '.join(files)} in {folder}, then run:\n  {systemctl} enable --now {args.name}.timer")
