"""The crawl that a schedule repeats."""

import sys
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from portal_extract.config import Config, load_config
from portal_extract.config.schedule import Schedule
from portal_extract.errors import ConfigError, UsageError


class ScheduledJob(Struct, frozen=True):
    """Its paths are absolute, since a scheduler starts it from anywhere."""

    config_path: Path
    store: Path
    cron: str | None = None  # these two override the config's
    timezone: str | None = None

    @property
    def command(self) -> list[str]:
        # -P keeps a stray module in the working folder from being imported.
        program = [sys.executable, "-P", "-m", "portal_extract"]
        return [*program, "crawl", "--config", str(self.config_path), "--store", str(self.store)]

    def load(self) -> Config:
        """The config as it is now, with the overrides in its schedule."""
        config = load_config(self.config_path)
        if not config.start_urls:
            raise ConfigError(f"{self.config_path}: there is nothing to crawl; add start_urls")
        try:
            schedule = Schedule(self.cron or config.schedule.cron, self.timezone or config.schedule.timezone)
        except ValueError as error:
            raise UsageError(str(error)) from None
        return replace(config, schedule=schedule)


def secret_variables(config: Config) -> list[str]:
    """The environment variables that the config reads its secrets from."""
    accounts = [config.auth, *(audience.auth for audience in config.audience)]
    tables = [table for table in (*accounts, config.fetch, config.notify) if table is not None]
    return sorted({value for table in tables for key, value in asdict(table).items() if key.endswith("_env") and value})
