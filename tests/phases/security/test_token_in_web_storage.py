import pytest

FILES = {
    "keep.js": """
        export const AUTH_TOKEN = "shop.auth";
        export const keep = (key, value) => localStorage.setItem(`shop.${key}`, value);
        export const remember = (key, value) => cache.set(key, value);
    """
}


def found(project, code):
    source = f"import {{ AUTH_TOKEN, keep, remember }} from './keep';\n{code}"
    return project.write(FILES | {"a.ts": source}).scan("security").findings


@pytest.mark.parametrize(
    "code",
    [
        "sessionStorage.setItem('refresh_token', a)",
        "localStorage.jwt = a",
        "window.localStorage['shop-token'] = a",
        "const K = 'id_token'; globalThis.localStorage?.setItem(K, a)",
        "const KEYS = { a: 'authtoken' }; localStorage.setItem(KEYS.a, a)",
        "localStorage.setItem(AUTH_TOKEN, a)",
        "localStorage.setItem('auth', reply.data.accessToken)",
        "localStorage.setItem('user', JSON.stringify({ name, token }))",
        "const s = { user: { jwt: a } }; localStorage.setItem('s', JSON.stringify(s))",
        "const store = a ? localStorage : sessionStorage; store.setItem('token', b)",
        "const [token, setToken] = useLocalStorage('token', null)",
        "const o = { store: () => a ? localStorage : sessionStorage }; o.store().token = b",
        "keep('accessToken', a)",
        "localStorage.setItem('header', `Bearer ${a}`)",
        "localStorage.setItem('header', 'Bearer ' + a)",
    ],
)
def test_finds(project, code):
    [finding] = found(project, code)
    assert (finding.rule, finding.location) == ("token-in-web-storage", "a.ts:2")
    assert "HttpOnly" in finding.remedy.action


@pytest.mark.parametrize(
    "code",
    [
        "localStorage.setItem('csrfToken', token)",
        "localStorage.setItem('fcm_token', token)",
        "localStorage.setItem('nextPageToken', a)",
        "localStorage.setItem('designTokens', JSON.stringify(tokens))",
        "localStorage.setItem('tokenExpiresAt', token.expiry)",
        "localStorage.setItem('hasAccessToken', a)",
        "localStorage.setItem('token', '')",
        "localStorage.token = 'anonymous'",
        "localStorage.setItem('user', JSON.stringify({ name, token: undefined }))",
        "const token = localStorage.token; delete localStorage.token",
        "const localStorage = new Map(); localStorage.set('token', a)",
        "remember('token', a); cookies.set('token', a)",
    ],
)
def test_leaves_alone(project, code):
    assert not found(project, code)
