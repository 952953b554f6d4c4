"""What the components of well-known libraries render."""

import re

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.markup.elements import Element

# Each is matched against an element's origin, such as `next/image:` or `@mui/material:Fab`.
_NATIVE = {
    "img": regex(
        r"""next/(legacy/|future/)?image: | gatsby-image: | gatsby-plugin-image:(Gatsby|Static)Image
        | @unpic/\w+:Image | next-cloudinary:CldImage | (react-bootstrap|@mantine/core):Image
        | react-bootstrap/Image: | @chakra-ui/react:(Image|Img) | @react-email/\w+:Img
        | react-lazy-load-image-component:LazyLoadImage""",
        re.VERBOSE,
    ),
    "button": regex(
        r"""(@mui/(material|joy)|@material-ui/core)[:/](Icon|Toggle)?(Button|Fab):?
        | (@chakra-ui/react|@radix-ui/themes):(Icon)?Button | @mantine/core:(ActionIcon|Button)
        | (react-bootstrap|reactstrap)[:/]Button:?""",
        re.VERBOSE,
    ),
    "html": regex(r"next/document:Html"),
}
_NATIVE_TAGS = {"nuxtimg": "img", "nuxtpicture": "img", "enhanced:img": "img"}
# Ant Design's icons and Ionicons are not here, since they name themselves.
_ICONS = regex(
    r"""(lucide-[\w-]+ | @lucide/\w+ | @heroicons/\w+ | react-icons | @mui/icons-material
    | @material-ui/icons | @tabler/icons[\w-]* | @phosphor-icons/\w+ | phosphor-\w+
    | @radix-ui/react-icons | (react|vue)-feather | svelte-feather-icons | react-bootstrap-icons
    | @fortawesome/\w+-fontawesome | svelte-fa | @iconify/\w+ | @remixicon/\w+ | @mdi/react
    | @primer/octicons-react | @chakra-ui/icons | @carbon/icons-\w+ | iconoir-react | ~icons
    | (@mui/material|@material-ui/core)(?=[:/](Svg)?Icon:?$))[:/]""",
    re.VERBOSE,
)
_ICON_TAGS = ("fontawesomeicon", "faicon", "maticon", "vicon", "qicon")
_PICTURE_RENDERERS = regex(r"""["'](next/og|@vercel/og|satori|workers-og)["']""")


def native_tag(element: Element) -> str:
    """The HTML element that it is, or is known to pass its attributes to; else empty."""
    if not element.is_component:
        return element.tag
    if not element.origin:
        return _NATIVE_TAGS.get(_plain(element.tag), "")
    return next((tag for tag, known in _NATIVE.items() if known.fullmatch(element.origin)), "")


def is_icon(element: Element) -> bool:
    """A component that draws a picture, and has no text unless it is given some."""
    if element.origin:
        return _ICONS.match(element.origin) is not None
    return _plain(element.tag) in _ICON_TAGS


def draws_a_picture(source: str) -> bool:
    """Whether a script's JSX becomes an image file, and so never reaches a browser."""
    return _PICTURE_RENDERERS.search(source) is not None


def _plain(tag: str) -> str:
    return tag.replace("-", "").lower()
