import msgspec

from lobbi_hooks.core.config import Config, RuleConfig, parse_config


def test_an_empty_table_gives_the_validated_defaults():
    assert parse_config({}, "lobbi.toml") == parse_config({"level": 3}, "lobbi.toml")


def test_a_configuration_comes_back_whole_from_the_cache():
    config = parse_config({"exclude": ["old/"], "rules": {"a": {"limit": 3}}}, "lobbi.toml")
    assert config.rule("a") == RuleConfig(limit=3.0)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(config), type=Config) == config
