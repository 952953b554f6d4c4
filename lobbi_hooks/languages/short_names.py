"""Names by which a collection is known to stay short."""

import re

# Collections that grow with the program or its settings, and not with its data.
_FIXED = r"""(?x)
    (^|_)(fields?(_?names)?|columns|cols|panels|tabs|locales|languages|langs|headers|kwargs
    |args|attrs|attributes|params|parameters|props|classes|bases|mro|plugins|backends|formats
    |extensions|suffixes|prefixes|operators|weekdays|months|scopes|flags
    |hooks|filters|providers|interfaces|query|config|refs
    |ancestors|klasses|configs|environ|envs|kinds|phases|modes|filetypes|filename
    |(content_)?types?(_ids)?|env_keys|path_components)($|_(for|of|in)_)"""
# Those of an object are few, but a caller may hand over any number under the same name.
_FIXED_UNLESS_GIVEN = r"(^|_)(keywords|sections|days|actions|servers|errors)($|_(for|of|in)_)"
# What a person picks one at a time is short to go through, though it may be searched for much.
_BY_HAND = r"(^|\.)(selected|staged|checked|picked|chosen)|\.(target|currentTarget)\.value$"
_SETTINGS = ("settings", "config", "_meta", "environ", "env", "Children")


def is_fixed(written: str, *, is_parameter: bool = False) -> bool:
    """By a chain such as `form.fields` or `settings.hosts`."""
    *owners, last = written.removesuffix("()").split(".")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", last).lower().strip("_")
    if not is_parameter and re.search(_FIXED_UNLESS_GIVEN, words):
        return True
    is_enumerated = last == "choices" and written[:1].isupper()
    return (
        is_enumerated
        or any(owner in _SETTINGS for owner in owners)
        or bool(re.search(_FIXED, words))
    )


def is_picked_by_hand(written: str) -> bool:
    return re.search(_BY_HAND, written) is not None
