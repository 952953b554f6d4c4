"""Find icon components: functions that return only an `<svg>` with no accessible name."""

from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import function_of
from lobbi_hooks.languages.markup.accessibility import may_hold_text, names_itself


def icon_components_of(script: Script) -> tuple[str, ...]:
    """The keys of the functions whose only result is an `<svg>` without a name."""
    keys = []
    for element in script.elements:
        if element.tag == "svg" and element.node and (function := function_of(element.node)):
            whole = element.node.parent if element.node.field == "open_tag" else element.node
            is_all = script.tree.returned(function) == [whole]
            if is_all and not names_itself(element) and not may_hold_text(element):
                keys.append(script.naming.key(function))
    return tuple(keys)
