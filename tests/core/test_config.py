import pytest

from portal_extract import ConfigError, load_config
from portal_extract.config import parse_config, rule_for, with_start_urls

START = 'start_urls = ["https://intranet.example/"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start_url = []", "unknown key start_url; did you mean 'start_urls'?"),
        ("[fetch]\nconcurency = 2", "unknown key fetch.concurency; did you mean 'concurrency'?"),
        ('[[rule]]\n[[rule]]\nmian = "#c"', "unknown key rule[2].mian; did you mean 'main'?"),
        ('[fetch]\npreset = "plone"', "move it above the first [table]"),
        ('[[rule]]\ndrop = [".a", "div >"]', "rule[1].drop"),
        ("[fetch]\nconcurrency = 0", "fetch.concurrency"),
        ('preset = "mediawik"', "did you mean 'mediawiki'?"),
        ('start_urls = ["intranet.example"]', "must start with https://"),
        ('start_urls = ["https://reader:secret@intranet.example"]', "use [auth]"),
        ('include = ["regulations/*"]', "can match no URL"),
        ('[[rule]]\nmatch = "https://hr.example"', "end it with /*"),
        ('[[rule]]\naccess_level = ""', "rule[1].access_level: a label may not be empty"),
        ('[[expect]]\nmatch = "/a"\ncontains = [""]', "expect[1].contains: a phrase is empty"),
        ('exclude = "/a"', "exclude: it takes a list"),
        ('[rule]\nmatch = "/a"', "[[rule]]"),
        ('languages = ["Arabic"]', "two-letter code"),
        ("include = [", "portal.toml: not valid TOML"),
        ('preset =\u00a0"plone"', "(at line 1, column 9); the character there is no-break space"),
        ('languages = ["ar"، "fr"]', "arabic comma"),
    ],
)
def test_a_wrong_config_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "portal.toml").write_text(text)
    with pytest.raises(ConfigError) as error:
        load_config(tmp_path / "portal.toml")
    assert message in str(error.value)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_config_reads_the_same_however_an_editor_saved_it(tmp_path, encoding, line_end):
    text = f'{START}access_level = "داخلي"\n[fetch]\nca_file = "ca.pem"\n'
    (tmp_path / "portal.toml").write_bytes(text.replace("\n", line_end).encode(encoding))
    config = load_config(tmp_path / "portal.toml")
    assert (config.access_level, config.fetch.ca_file) == ("داخلي", tmp_path / "ca.pem")


def test_each_key_comes_from_the_first_matching_rule_that_sets_it():
    rules = [
        {"match": "/hr/pay*", "access_level": "PAY"},
        {"match": "/hr/*", "name": "hr", "main": "#content", "access_level": "RH"},
        {"main": "article", "drop": [".share"]},
    ]
    rule = rule_for(parse_config({"rule": rules}), "https://intranet.example/hr/pay")
    assert (rule.name, rule.access_level, rule.options.main, rule.options.drop) == (
        "hr",
        "PAY",
        "#content",
        (".share",),
    )


def test_a_url_on_the_command_line_gets_no_secret_that_belongs_to_another_origin():
    table = {"start_urls": ["https://intranet.example/"], "auth": {"kind": "bearer", "token_env": "TOKEN"}}
    config = parse_config(table | {"fetch": {"client_cert": "me.pem"}})
    assert with_start_urls(config, ["https://intranet.example/hr"]).auth
    elsewhere = with_start_urls(config, ["https://other.example/"])
    assert (elsewhere.auth, elsewhere.fetch.client_cert) == (None, None)
