import json

import msgspec
import pytest

from lobbi_hooks.core.config import Config, RuleConfig, parse_config


def test_a_record_is_validated_when_it_is_made():
    assert Config(rules={"a": {"limit": 3}}).rule("a") == RuleConfig(limit=3.0)
    with pytest.raises(ValueError, match="less than or equal to 3"):
        Config(level=4)


def test_an_empty_table_gives_the_validated_defaults():
    assert dict(parse_config({}, "lobbi.toml")) == Config().model_dump()


def test_a_record_comes_back_whole_from_the_cache_and_from_json():
    config = Config(level=2, exclude=["old/"], phases={"ux": {"enabled": False}})
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(config), type=Config) == config
    assert Config.model_validate_json(config.model_dump_json()) == config


def test_a_copy_leaves_the_record_as_it_was():
    config = Config()
    assert config.model_copy(update={"level": 1}).model_dump(exclude_defaults=True) == {"level": 1}
    assert config.level == 3


def test_it_answers_as_a_pydantic_model_does():
    config = Config.model_validate(obj={"rules": {"a": {"limit": 3}}}, strict=True)
    assert config.model_dump(exclude_unset=True) == {"rules": {"a": {"limit": 3}}}
    assert (config.model_fields_set, dict(config)["level"]) == ({"rules"}, 3)
    assert Config.model_fields["level"].description == "Depth of the performance rules."


def test_it_answers_to_pydantics_older_names():
    config = Config.parse_obj({"level": 2})
    assert Config.parse_raw(config.json()) == config.copy() == config
    assert config.dict(exclude_defaults=True) == {"level": 2}
    assert Config.schema()["title"] == "Config"
    assert json.loads(Config.schema_json(indent=2)) == Config.schema()
    assert Config.validate({"level": 2}) == config


def test_a_record_is_read_from_a_file_or_from_strings(tmp_path):
    file = tmp_path / "config.json"
    file.write_text('{"level": 2}')
    assert Config.parse_file(file) == Config(level=2)
    assert Config.model_validate_strings({"level": "2"}) == Config(level=2)


def test_a_record_can_be_made_without_validation():
    assert dict(Config.model_construct(level=9)) == dict(Config()) | {"level": 9}
