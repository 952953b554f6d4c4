"""The settings of `[tool.lobbi]` and `lobbi.toml`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal

from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.rule import Rule, RuleSettings

Points = float
SeverityName = Literal["low", "medium", "high", "critical"]


def setting(default: Any, description: str | None = None, **bounds: float) -> Any:
    """A field that takes no other type: `true` and `"2"` are not numbers."""
    if isinstance(default, list | dict):
        shown = {"description": description, "json_schema_extra": {"default": default}}
        return field(default_factory=type(default), metadata=shown)
    return field(default=default, metadata={"description": description, "strict": True, **bounds})


class _Table:
    """Plain dataclasses come back from the cache without pydantic, which is slow to import."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True, kw_only=True)
class PhaseConfig(_Table):
    enabled: bool = setting(True)
    weight: float | None = setting(None, "Its share of the overall score.", ge=0)
    fail_under: Points | None = setting(None, ge=0, le=100)
    warn_under: Points | None = setting(None, ge=0, le=100)


@dataclass(frozen=True, kw_only=True)
class RuleConfig(_Table):
    enabled: bool | None = setting(None)
    severity: SeverityName | None = None
    exclude: list[str] = setting([], "Files it leaves alone, as in .gitignore.")
    limit: float | None = setting(None, ge=0)


@dataclass(frozen=True, kw_only=True)
class Thresholds(_Table):
    fail_under: Points | None = setting(None, ge=0, le=100)
    warn_under: Points | None = setting(None, ge=0, le=100)


@dataclass(frozen=True, kw_only=True)
class PackageConfig(Thresholds):
    phases: dict[str, Thresholds] = setting({})


@dataclass(frozen=True, kw_only=True)
class Config(_Table):
    """Lobbi's configuration."""

    fail_under: Points | None = setting(None, "Least score of the phases that ran.", ge=0, le=100)
    warn_under: Points | None = setting(None, "Like fail_under, but only annotates.", ge=0, le=100)
    max_drop: Points | None = setting(None, "Most points lost against the base.", ge=0, le=100)
    score_version: int = setting(
        1, "That of the score for which the thresholds were set.", ge=1, le=2
    )
    fail_on: Literal[SeverityName, "never"] = field(
        default="high", metadata={"description": "New findings of this severity or worse fail."}
    )
    min_confidence: float = setting(0.7, "Below it, findings annotate.", ge=0, le=1)
    level: int = setting(3, "Depth of the performance rules.", ge=1, le=3)
    exclude: list[str] = setting([], "Files to leave alone, as in .gitignore.")
    coverage: str | None = setting(None, "A Cobertura or LCOV file.")
    diff_coverage: float | None = setting(
        None, "Least share of the changed lines that tests run, in percent.", ge=0, le=100
    )
    models: list[str] = setting([], "Files that describe libraries, as in .gitignore.")
    phases: dict[str, PhaseConfig] = setting({})
    rules: dict[str, RuleConfig] = setting({})
    packages: dict[str, PackageConfig] = setting(
        {}, "Thresholds of a workspace's members, by path."
    )

    @property
    def has_thresholds(self) -> bool:
        members = self.packages.values()
        tables: list[Config | PhaseConfig | Thresholds] = [self, *self.phases.values(), *members]
        tables += (phase for package in members for phase in package.phases.values())
        least = (value for table in tables for value in (table.fail_under, table.warn_under))
        return any(value is not None for value in (*least, self.max_drop))

    def phase(self, name: str) -> PhaseConfig:
        return self.phases.get(name, _PHASE_DEFAULTS)

    def rule(self, rule_id: str) -> RuleConfig:
        return self.rules.get(rule_id, _RULE_DEFAULTS)

    def runs(self, rule: Rule) -> bool:
        enabled = self.rule(rule.id).enabled
        return rule.level <= self.level and (rule.enabled if enabled is None else enabled)

    def settings_of(self, rule: Rule) -> RuleSettings:
        own = self.rule(rule.id)
        limit = (rule.limit or 0) if own.limit is None else own.limit
        return RuleSettings(limit=limit, requested=bool(own.enabled))


_PHASE_DEFAULTS = PhaseConfig()
_RULE_DEFAULTS = RuleConfig()


def parse_config(table: object, source: str) -> Config:
    """Validate a table read from the file `source`."""
    if table == {}:
        return Config()  # without the time that pydantic takes to import
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Config).validate_python(table)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        keys = [str(key) for key in error["loc"]]
        where = ".".join(keys) or "tool.lobbi"
        if error["type"] == "unexpected_keyword_argument":
            holders = {"phases": PhaseConfig, "rules": RuleConfig, "packages": PackageConfig}
            holder: Any = holders.get(keys[0], Config)
            hint = nearest(keys[-1], [key.name for key in fields(holder)])
            raise LobbiError(f"{source}: unknown key '{where}'; {hint}") from invalid
        problem = "Input should be a table" if error["type"] == "dataclass_type" else error["msg"]
        raise LobbiError(f"{source}: {where}: {problem}") from invalid


def check_names(
    config: Config, source: str, phases: Collection[str], rules: Mapping[str, Rule]
) -> None:
    """Refuse settings for a phase or rule that does not exist."""
    tables = {
        f"packages.{path}.": package.phases.keys() for path, package in config.packages.items()
    }
    for home, table in (("", config.phases.keys()), *tables.items()):
        for name in table:
            if name not in phases:
                hint = nearest(name, phases)
                raise LobbiError(f"{source}: unknown phase '{home}phases.{name}'; {hint}")
    for name, settings in config.rules.items():
        if name not in rules:
            raise LobbiError(f"{source}: unknown rule 'rules.{name}'; {nearest(name, rules)}")
        if settings.limit is not None and rules[name].limit is None:
            raise LobbiError(f"{source}: rules.{name}.limit: this rule has no limit; remove it")
