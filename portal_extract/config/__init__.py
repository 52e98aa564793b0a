"""portal.toml: its keys, its loading, and the rule that applies to a URL."""

from portal_extract.config.loading import load_config, parse_config, with_main, with_start_urls
from portal_extract.config.rules import AppliedRule, rule_for
from portal_extract.config.schema import Config

__all__ = ["AppliedRule", "Config", "load_config", "parse_config", "rule_for", "with_main", "with_start_urls"]
