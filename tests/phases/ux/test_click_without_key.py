import pytest
from interfaces import found

RULE = "click-without-key"


@pytest.mark.parametrize(
    ("markup", "fires"),
    [
        ("<a onClick={go}>Go</a>", True),
        ('<div role="button" tabIndex={0} onClick={go}>Go</div>', True),
        ("<div onClick={(e) => { e.stopPropagation(); go(); }}>Go</div>", True),
        ("<div onClick={() => setOpen(false)}>Close</div>", True),
        ("<li onClick={open}>Note <button onClick={remove}>Remove</button></li>", True),
        ("<div onKeyDown={close}><span onClick={go}>Go</span></div>", True),
        ("<div onClick={(e: MouseEvent) => e.stopPropagation()}>Text</div>", False),
        ("<div onClick={halt}>Text</div>", False),
        ("<div onClick={() => field.current?.focus()}>Text</div>", False),
        ('<tr onClick={go}><td><a href="/a">A</a></td></tr>', False),
        ("<div onClick={go}><Button>Go</Button></div>", False),
        ("<li onClick={() => select()}>A</li>", True),
        ('<div className="fixed inset-0 bg-black" onClick={close} />', False),
        ('<div role="presentation" onClick={go} />', False),
        ("<div {...rest} onClick={go} />", False),
        ("<ul onKeyDown={move}><li onClick={go}>A</li></ul>", False),
        ('<a href="/a"><b onClick={count}>A</b></a>', False),
        ("<label onClick={go}>A</label>", False),
    ],
)
def test_jsx(project, markup, fires):
    text = f"function halt(e) {{ e.stopPropagation(); }}\nconst A = () => {markup};"
    assert len(found(project, RULE, {"a.tsx": text})) == fires


@pytest.mark.parametrize(
    ("path", "text", "fires"),
    [
        ("a.html", '<td onclick="sort(1)">Name</td>', True),
        ("a.html", '<p x-on:click="open = true">More</p>', True),
        ("a.html", '<p @click.outside="open = false">More</p>', False),
        ("a.html", '<p (click)="go()" (keydown.enter)="go()">Go</p>', False),
        ("a.html", '<p onclick="return false;">Text</p>', False),
        ("a.vue", '<template><p @click="open = false">Close</p></template>', True),
        ("a.vue", "<template><p @click.stop>Text</p></template>", False),
        ("a.vue", '<template><p @click.self="close">Text</p></template>', False),
        ("a.svelte", "<p on:click|once={go}>Go</p>", True),
        ("a.svelte", "<p {onclick}>Go</p>", True),
        ("a.svelte", "<p onclick={go} {onkeydown}>Go</p>", False),
        ("a.svelte", "<svelte:window onclick={go} />", False),
    ],
)
def test_other_dialects(project, path, text, fires):
    assert len(found(project, RULE, {path: text})) == fires


def test_content_that_is_handed_in_may_hold_a_control_so_it_only_annotates(project):
    files = {
        "a.jsx": "const A = () => <div onClick={go}>{children}</div>",
        "b.vue": '<template><p @click="go"><slot /></p></template>',
    }
    assert [one.confidence for one in found(project, RULE, files)] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("field", "role", "click", "fires"),
    [
        ("onKeyDown={keys}", "", "choose(tag)", False),
        ("onKeyDown={keys}", "", "remove(tag)", True),
        ("", "", "choose(tag)", True),
        ("aria-activedescendant={id}", 'role="listbox"', "pick(tag)", False),
        ("aria-activedescendant={id}", "", "pick(tag)", True),
    ],
)
def test_the_options_of_a_combobox(project, field, role, click, fires):
    text = f"""
        function keys(e) {{ if (e.key === "ArrowDown") next(); if (e.key === "Enter") choose(at); }}
        const A = () => <div><input {field} />
          <div {role}>{{tags.map((tag) => <p onClick={{() => {click}}}>A</p>)}}</div></div>;"""
    assert len(found(project, RULE, {"a.jsx": text})) == fires
