import pytest
from interfaces import DIALECTS, everywhere, found

RULE = "img-missing-alt"


@pytest.mark.parametrize(
    ("markup", "fires"),
    [
        ('<img src="a.png" />', True),
        ('<img src="a.png" data-alt="x" aria-label="" />', True),
        ('<img src="a.png" aria-hidden="false" />', True),
        ('<input type="image" src="go.png" />', True),
        ('<map><area href="/north" /></map>', True),
        ('<div class="modal" aria-hidden="true"><img src="a.png" /></div>', True),
        ('<img src="a.png" class="hidden md:block" />', True),
        ('<img src="a.png" alt="" />', False),
        ('<img src="a.png" aria-labelledby="c" /><img src="b.png" title="B" />', False),
        ('<img src="a.png" role="presentation" /><img src="b.png" hidden />', False),
        ('<p aria-hidden="true"><img src="a.png" /></p>', False),
        ('<map><area shape="default" /></map>', False),
    ],
)
def test_every_dialect(project, markup, fires):
    paths = [one.path for one in found(project, RULE, everywhere(markup))]
    assert paths == (sorted(DIALECTS) if fires else [])


@pytest.mark.parametrize(
    ("path", "text", "confidence"),
    [
        ("a.jsx", 'import Pic from "next/image"; <Pic src={a} />', 0.95),
        ("a.jsx", 'import { Image } from "react-native"; <Image source={a} />', None),
        ("a.jsx", 'import Image from "./Image"; <Image src={a} />', None),
        ("a.jsx", "<img src={a} alt={undefined} />", 0.95),
        ("a.jsx", "<img {...rest} />", None),
        ("a.jsx", "<img src={a} alt />", 0.95),
        ("a.html", '<img src="a" alt>', None),
        ("a.jsx", '<Photo asChild alt="A"><img src={a} /></Photo>', None),
        ("a.jsx", 'import { ImageResponse } from "next/og"; <img src={a} />', None),
        ("a.vue", '<template><p><nuxt-img :src="a" /></p></template>', 0.95),
        ("a.vue", '<template><img :src="a" /></template>', 0.5),
        ("a.html", '<textarea><img src="a"></textarea>', None),
        ("a.html", '{% filter force_escape %}<img src="a">{% endfilter %}', None),
        ("a.html", '<img id="preview">', 0.5),
        ("a.html", '<img src="a" {% if b %}alt="{{ b }}"{% endif %}>', None),
        ("a.html", '<img src="a" {{ attrs }}><img [src]="a" [attr.alt]="b">', None),
    ],
)
def test_what_may_be_unseen(project, path, text, confidence):
    expected = [confidence] if confidence else []
    assert [one.confidence for one in found(project, RULE, {path: text})] == expected


def test_a_selector_after_a_brace_opens_no_comment(project):
    text = '<style>@media print{#menu{display:none} }</style>\n<img src="a">\n{# note #}'
    assert [one.line for one in found(project, RULE, {"a.html": text})] == [2]
