import pytest
from serving import express, flask, found

RULE = "uncached-read"

REPEATED = [
    flask("return requests.get(settings.RATES_URL, timeout=3).json()[key]"),
    flask("URL = os.environ['FEED']\n---\nreturn httpx.get(f'{URL}/all').json()"),
    flask("with httpx.Client() as web:\n    return web.get('https://a.example/x').text"),
    flask("web = httpx.Client()\n---\nreturn web.get('https://a.example/x').text"),
    flask("with open('a.yaml') as file:\n    rules = yaml.safe_load(file)\nreturn rules[key]"),
    flask("return json.loads((Path(__file__).parent / 'a.json').read_text())[key]"),
    flask("DATA = Path('a.json')\n---\nwith DATA.open() as file:\n    return json.load(file)"),
    flask("table = pandas.read_csv(os.path.join(settings.BASE, 'a.csv'))\nreturn table[key]"),
    flask("def load(name):\n    return joblib.load(name)\n---\nreturn load('m.bin').predict(key)"),
    flask("return subprocess.check_output(['git', 'rev-parse', 'HEAD'])"),
    flask("from transformers import AutoModel as M\n---\nreturn M.from_pretrained('a')(key)"),
    flask("return Order.objects.filter(paid=True).aggregate(Sum('total'))"),
    flask("return json.load(open('order-status.json'))[key]"),
    flask("return boto3.client('ssm').get_parameter(Name='motto')"),
    flask("return requests.get('https://a.example').text + requests.get('https://b.example').text"),
    express("res.json(await (await fetch('https://a.example/x')).json());"),
    express("const { data } = await axios.get(process.env.FEED); res.json(data);"),
    express("res.json(JSON.parse(fs.readFileSync(path.join(__dirname, 'a.json'))));"),
    express("fs.readFile('a.json', 'utf8', (error, text) => res.json(JSON.parse(text)));"),
]
NOT_REPEATED = [
    flask("return sign(key, settings.KEY.get_secret_value())"),
    flask("return requests.get('https://a.example/x', params={'q': key}).json()"),
    flask("return requests.get('https://a.example/x', headers=request.headers).json()"),
    flask("query = {}\nquery['q'] = key\nreturn requests.get('https://a.example', query).json()"),
    flask("with httpx.Client(auth=key) as web:\n    return web.get('https://a.example/x').text"),
    flask("requests.get('https://a.example/wake')"),
    flask("return Order.objects.filter(shop=key).aggregate(Sum('total'))"),
    flask("return Order.objects.filter(at__lt=now()).aggregate(Sum('total'))"),
    flask("return requests.get('https://a.example/health').text"),
    flask("return requests.post('https://a.example/x').json()"),
    flask("with open('a.txt', 'a') as file:\n    return file.write(key)"),
    flask("return send_file(open('a.bin', 'rb'))"),
    flask("def save(x):\n    json.dump(x, open('a.json', 'w'))\n---\nreturn open('a.json').read()"),
    flask("M = None\n---\nglobal M\nif M is None:\n    M = joblib.load('m')\nreturn M.run(key)"),
    flask("x = cache.get('x') or requests.get('https://a.example').text\ncache.set('x', x)"),
    flask("return cache.get_or_set('x', lambda: requests.get('https://a.example').text)"),
    flask("""
        def load():
            return joblib.load('m')
        @functools.lru_cache
        def model():
            return load()
        ---
        return model().run(key)
    """),
    flask("""
        HELD = {}
        def load():
            return joblib.load('m')
        ---
        if 'm' not in HELD:
            HELD['m'] = load()
        return HELD['m'].run(key)
    """),
    flask("def main():\n    return joblib.load('m')\n---\nreturn key"),
    express("res.json(await fetch(`https://a.example/${req.params.key}`));"),
    express("res.json(await fetch('https://a.example/x', { method: 'POST' }));"),
    express("res.json(await fetch('https://a.example/x', { next: { revalidate: 60 } }));"),
    express("let text;\n---\ntext ??= fs.readFileSync('a.json'); res.send(text);"),
    express("const load = memoize(() => fs.readFileSync('a.json'));\n---\nres.send(load());"),
    express("const save = (x) => fs.writeFileSync('a', x);\n---\nres.send(fs.readFileSync('a'));"),
    {"app/page.js": "export default async function Page() { return fetch('https://a.example'); }"},
]


@pytest.mark.parametrize("files", REPEATED)
def test_the_same_read_for_each_request(project, files):
    assert len(found(project, RULE, files)) == 1


@pytest.mark.parametrize("files", NOT_REPEATED)
def test_a_read_that_varies_or_is_kept(project, files):
    assert found(project, RULE, files) == []


def test_a_helper_in_another_file_shows_the_handler(project):
    files = flask("from scoring import model\n---\nreturn model().run(key)")
    files["scoring.py"] = "import joblib\ndef model():\n    return joblib.load('m')\n"
    (finding,) = found(project, RULE, files)
    assert (finding.location, finding.impact) == ("scoring.py:3", 6)
    assert [one.note for one in finding.evidence] == ["requests reach it from items"]
