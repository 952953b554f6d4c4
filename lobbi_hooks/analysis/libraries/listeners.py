"""Calls that register a listener, those that undo them, and where components make them."""

import re

from lobbi_hooks.analysis.libraries.kinds import each, words
from lobbi_hooks.core.regex import regex

LISTENER, TIMER, SUBSCRIPTION = "listener", "timer", "subscription"

REGISTERS = {
    **each("addEventListener addListener prependListener on $on", LISTENER),
    **each("subscribe onSnapshot onAuthStateChanged watchPosition", SUBSCRIPTION),
}
"""In scripts, by their last names."""
TIMERS = words("setInterval timers:setInterval")
WATCHERS = {
    **each("WebSocket EventSource BroadcastChannel", "close"),
    **each("MutationObserver ResizeObserver", "disconnect"),
}
"""Classes that go on listening until this method is called."""
REMOVERS = words(
    "removeEventListener removeListener removeAllListeners removeAllEventListeners off $off unbind"
)
ENDERS = words("close disconnect destroy dispose remove removeChannel end terminate stop unobserve")
"""An object's listeners end with it."""
SELF_ENDING = words("once signal")
"""Options with which a listener is removed without a call."""
COMPLETING = words("takeUntil takeUntilDestroyed untilDestroyed take takeWhile first")
"""RxJS operators that end a subscription."""
ENDLESS_STREAMS = words("rxjs:interval rxjs:fromEvent")
PAGE_WIDE = words("window document globalThis visualViewport matchMedia process")
FIRED_ONCE = words("load DOMContentLoaded")
PAGE_PARTS = words("document.body document.documentElement window.visualViewport window.document")
SHARED_NAMES = regex(r"(socket|emitter|bus|store|events|channel|navigation)$", re.IGNORECASE)
"""Of what a component is given, and shares with others."""

SETUP_CALLS = words(
    """useEffect useLayoutEffect useMount useEffectOnce onMounted onBeforeMount onActivated
    watchEffect onMount $effect"""
)
"""They run their callback each time that a component appears."""
SETUP_METHODS = words(
    """componentDidMount componentDidUpdate componentWillMount mounted beforeMount created
    activated setup ngOnInit ngAfterViewInit connectedCallback"""
)
APPLICATIONS = words("App AppComponent app _app main root layout +layout")
"""Components, by their names or their files', that last as long as the page."""

PYTHON_REGISTERS = {
    "sqlalchemy.event.listen": "sqlalchemy.event.remove",
    "sqlalchemy.event.listens_for": "sqlalchemy.event.remove",
    "atexit.register": "atexit.unregister",
}
"""Functions, with what undoes each."""
PYTHON_METHODS = {
    "addHandler": "removeHandler",
    "addFilter": "removeFilter",
    "add_listener": "remove_listener",
    "add_event_listener": "remove_event_listener",
    "on": "remove_listener",
    "subscribe": "unsubscribe",
    "connect": "disconnect",
}
"""Likewise, methods of a shared object."""
