"""The models that the `models` setting and plugins add to the built-in ones."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from lobbi_hooks.core.errors import LobbiError, UnreadableError, nearest
from lobbi_hooks.languages.text import decode
from lobbi_hooks.models.schema import Model
from lobbi_hooks.models.validation import parse_model
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.roles import matcher
from lobbi_hooks.project.settings import Settings, setting_file
from lobbi_hooks.project.snapshot import Snapshot


def added_models(
    head: Snapshot, settings: Settings, of_plugins: Iterable[Path], cache: Cache
) -> tuple[Model, ...]:
    """The user's come first, as the earlier of two rows wins."""
    return tuple(
        cache.remembered(Model, partial(_parsed, name, text), "model", name, text)
        for name, text in (*_of_user(head, settings), *map(_of_plugin, of_plugins))
    )


def _parsed(name: str, text: str) -> Model:
    model = parse_model(name, text)
    if model.orm:
        raise LobbiError(f"{name}: [orm] is for built-in models; give each call a `query` row")
    return model


def _of_user(head: Snapshot, settings: Settings) -> Iterator[tuple[str, str]]:
    patterns = settings.config.models
    files = [path for path in head.paths if path.endswith(".toml")] if patterns else []
    for pattern in patterns:
        if not pattern.startswith("!") and not any(map(matcher([pattern]), files)):
            raise LobbiError(
                f"{settings.source}: models: {pattern!r} matches no .toml file in what is being"
                f" judged; `git add` the file, or {nearest(pattern, files or [settings.source])}"
            )
    for path in filter(matcher(patterns), files):
        yield path, setting_file(head, path) or ""


def _of_plugin(file: Path) -> tuple[str, str]:
    """It is named without the place of the installation, which differs between machines."""
    try:
        return f"{file.parent.name}/{file.name}", decode(file.read_bytes())
    except (UnreadableError, OSError) as error:
        cause = getattr(error, "strerror", error)
        raise LobbiError(f"{file}: {cause}; repair or uninstall the plugin that adds it") from error
