"""What is known of Python distributions, since Lobbi cannot look at installed ones."""

import re
from collections.abc import Set
from functools import cache

from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.wording import words
from lobbi_hooks.languages.manifests.facts import squashed


def table_in(text: str) -> dict[str, tuple[str, ...]]:
    """From entries of the form `key key: value value;`."""
    found: dict[str, tuple[str, ...]] = {}
    for keys, _, values in (entry.partition(":") for entry in text.split(";")):
        for key in keys.split():
            found[key] = (*found.get(key, ()), *values.split())
    return found


# Only the modules and commands that `names_of` cannot work out.
_OTHER_NAMES = table_in("""
    pillow pillow-simd: PIL; beautifulsoup4: bs4; scikit-learn: sklearn; scikit-image: skimage;
    scikit-optimize: skopt; imbalanced-learn: imblearn; attrs: attr; cattrs: cattr; biopython: Bio;
    opencv-python opencv-python-headless opencv-contrib-python opencv-contrib-python-headless: cv2;
    djangorestframework: rest_framework; django-filter: django_filters; pymupdf: fitz;
    django-cors-headers: corsheaders; django-oauth-toolkit: oauth2_provider; gitpython: git;
    social-auth-app-django: social_django; social-auth-core: social_core; pycrypto: Crypto;
    pycryptodome: Crypto; pycryptodomex: Cryptodome; mysqlclient mysql-python: MySQLdb;
    protobuf: google.protobuf; grpcio: grpc; grpcio-tools: grpc_tools; setuptools: pkg_resources;
    google-api-python-client: googleapiclient apiclient; google-auth: google.oauth2;
    dnspython: dns; pymongo: bson gridfs; pywin32 pypiwin32: win32api win32com win32con win32gui
    win32file pythoncom pywintypes; pygobject: gi; wxpython: wx; apache-airflow: airflow;
    python-telegram-bot: telegram; pytelegrambotapi: telebot; py-cord: discord; pysocks: socks;
    matplotlib: mpl_toolkits pylab; pyhamcrest: hamcrest; ipython: IPython; faiss-cpu: faiss;
    websocket-client: websocket; factory-boy: factory; argon2-cffi: argon2; pdfminer-six: pdfminer;
    django-model-utils: model_utils; django-two-factor-auth: two_factor; pyinstaller: PyInstaller;
    django-tree-queries: tree_queries; django-crispy-forms: crispy_forms; tortoise-orm: tortoise;
    django-recaptcha django-simple-captcha: captcha; django-fernet-fields: fernet_fields;
    django-contrib-comments: django_comments; django-phonenumber-field: phonenumber_field;
    phonenumberslite: phonenumbers; opensearch-py: opensearchpy; mecab-python3: MeCab;
    python-gitlab: gitlab; atlassian-python-api: atlassian; msgpack-python: msgpack;
    pytorch-lightning: lightning; paddlepaddle: paddle; openai-whisper: whisper; pyscard: smartcard;
    umap-learn: umap; pywavelets: pywt; speechrecognition: speech_recognition; fpdf2: fpdf;
    slackclient: slack; sqlalchemy-citext: citext; markdown-it-py: markdown_it; pyusb: usb;
    python-json-logger: pythonjsonlogger; python-multipart: multipart; pyzmq: zmq; web-py: web;
    awesome-slugify unicode-slugify: slugify; future: past builtins; z3-solver: z3; pyelftools:
    elftools; django-money: djmoney; django-rest-knox: knox; django-activity-stream: actstream;
    strawberry-graphql: strawberry; strawberry-graphql-django: strawberry_django;
    graphql-core: graphql; ffmpeg-python: ffmpeg; apache-libcloud: libcloud; rpds-py: rpds;
    python-keycloak: keycloak; newspaper3k: newspaper; readability-lxml: readability
""")

_DRIVERS = """psycopg psycopg2 psycopg2-binary psycopg-binary psycopg-c psycopg-pool psycopg2cffi
    asyncpg pg8000 mysqlclient pymysql aiomysql asyncmy mysql-connector-python mariadb aiosqlite
    pyodbc aioodbc pymssql cx-oracle oracledb"""
_COMPANIONS = table_in(f"""
    django sqlalchemy sqlmodel flask-sqlalchemy peewee tortoise-orm databases alembic pony ormar
    dataset records: {_DRIVERS};
    sqlalchemy sqlmodel flask-sqlalchemy: greenlet alembic;
    sqlmodel flask-sqlalchemy alembic databases dataset: sqlalchemy;
    alembic: mako; flask-migrate: alembic;
    django: asgiref sqlparse pytz argon2-cffi bcrypt docutils; django-redis channels-redis: redis;
    wagtail: django pillow; djangorestframework: django markdown pygments uritemplate pyyaml
        inflection;
    flask-jwt-extended djangorestframework-simplejwt django-allauth social-auth-core: pyjwt;
    jsonschema openapi-core: jsonschema referencing; apprise: paho-mqtt cryptography;
    flask quart: werkzeug jinja2 itsdangerous click blinker markupsafe python-dotenv asgiref;
    flask-wtf: wtforms; wtforms flask-wtf: email-validator; flask-babel: babel pytz;
    jinja2 mako: markupsafe babel;
    fastapi starlette: starlette pydantic python-multipart itsdangerous email-validator anyio;
    pydantic sqlmodel: email-validator pydantic-core annotated-types typing-extensions;
    pydantic pydantic-settings uvicorn: python-dotenv; pydantic-settings sqlmodel: pydantic;
    uvicorn: uvloop httptools websockets wsproto watchfiles h11;
    gunicorn celery flask-socketio python-socketio: gevent eventlet setproctitle;
    gevent eventlet: greenlet; flask-socketio: python-socketio python-engineio simple-websocket;
    celery kombu: redis kombu amqp billiard vine flower pycurl click click-plugins click-repl;
    rq django-rq flask-caching flask-limiter flask-session dramatiq huey arq: redis;
    redis django-redis: hiredis; channels: daphne channels-redis;
    requests: urllib3 certifi idna chardet charset-normalizer pysocks pyopenssl brotli;
    httpx: httpcore h2 h11 anyio certifi socksio brotli; aiohttp: aiodns yarl multidict brotli;
    whitenoise: brotli; boto3: botocore s3transfer jmespath urllib3;
    django-storages: boto3 google-cloud-storage azure-storage-blob;
    pandas polars: numpy pyarrow fastparquet python-dateutil pytz numexpr bottleneck s3fs fsspec;
    scipy scikit-learn matplotlib torch tensorflow opencv-python: numpy; scikit-learn: scipy joblib;
    seaborn: matplotlib pandas; plotly: kaleido; qrcode matplotlib reportlab easy-thumbnails
    sorl-thumbnail django-imagekit torchvision: pillow;
    transformers sentence-transformers: torch tokenizers sentencepiece accelerate safetensors
        protobuf;
    beautifulsoup4 bs4: lxml html5lib soupsieve; bs4: beautifulsoup4; bleach: tinycss2 html5lib;
    passlib pwdlib flask-bcrypt: bcrypt argon2-cffi;
    pyjwt python-jose pymysql paramiko authlib pyopenssl: cryptography;
    cryptography: cffi; cffi: pycparser; pymongo motor: dnspython pymongo; grpcio: protobuf;
    markdown sphinx rich: pygments; markdown: pymdown-extensions; python-dateutil: six;
    arrow: python-dateutil; python-slugify: unidecode text-unidecode; typer: click rich;
    click tqdm: colorama; tablib: openpyxl xlrd xlwt odfpy pyyaml; sqlalchemy-utils: babel;
    django-phonenumber-field: phonenumbers phonenumberslite babel; twisted: service-identity
""")

_FRAMEWORKS = frozenset({"django", "flask", "fastapi", "quart", "sanic", "wagtail"})

_NEVER_IMPORTED = regex(
    r"""gunicorn|uvicorn(-worker)?|uwsgi|pyuwsgi|hypercorn|daphne|granian|waitress|mod-wsgi|honcho
    |supervisor|awscli|ansible(-core)?|pip|pip-tools|pipenv|poetry|uv|wheel|setuptools(-.+)?|build
    |twine|cython|tox|nox|coverage|coveralls|codecov|pre-commit|black|isort|ruff|yapf|autopep8|mypy
    |pyright|pycodestyle|pyflakes|bandit|ipython|ipdb|ipykernel|notebook|debugpy|nose2?|pyinstaller
    |tzdata|fastapi-cli|newrelic|ddtrace|pyopenssl|ndg-httpsclient|windows-curses|bump2?version
    |(pytest|flake8|pylint|mkdocs|mkdocstrings|sphinx|sphinxcontrib|jupyter|jupyterlab)(-.+)?
    |types-.+|.+-stubs|.+-types|mypy-boto3.*|nvidia-.+|en-core-web-.+|.+-cli
    |opentelemetry-(instrumentation|exporter|distro).*|apache-airflow-providers-.+|dbt-.+
    |.+-plugins?-.+|.+-(plugin|theme)""",
    re.VERBOSE,
)

TRANSITIVE = words(
    """amqp annotated-types anyio asgiref billiard blinker certifi cffi chardet charset-normalizer
    et-xmlfile frozenlist greenlet h11 httpcore idna iniconfig itsdangerous jmespath kiwisolver
    mako markupsafe mccabe mdurl multidict pycparser pydantic-core s3transfer six sniffio soupsieve
    sqlparse urllib3 vine wcwidth webencodings werkzeug yarl zipp"""
)
"""Packages that few ask for by name, so that a list with several is the output of `pip freeze`."""

_PREFIX = regex(r"^(python\d?-|py-?|django-|drf-|dj-|wagtail-)")
_SUFFIX = regex(r"(-?(python|py)\d?|-(binary|bin|sdk|client|api|ng|lite|cpu|gpu|redux)|-?\d+)$")


@cache
def names_of(key: str) -> frozenset[str]:
    """The modules and commands that a distribution is likely to provide, `squashed`."""
    shorter = _SUFFIX.sub("", key)
    names = {key, shorter, _PREFIX.sub("", key), _PREFIX.sub("", shorter)}
    names.add(key.replace("djangorestframework", "rest_framework"))
    names.update(_OTHER_NAMES.get(key, ()))
    return frozenset(squashed(name) for name in names if name)


def companions_of(key: str) -> tuple[str, ...]:
    """What a distribution requires, or loads if it is installed."""
    framework, *wrapped = key.split("-")
    # An extension needs its framework and what it wraps: `flask-redis`, `django-celery-beat`.
    extended = (framework, *wrapped[:1]) if wrapped and framework in _FRAMEWORKS else ()
    return (*_COMPANIONS.get(key, ()), *extended)


def hosts_among(modules: Set[str]) -> list[str]:
    """The distributions with companions that provide any of these `squashed` modules."""
    return [host for host in _COMPANIONS if not modules.isdisjoint(names_of(host))]


def works_without_import(key: str) -> bool:
    """A server, a development tool, a plugin that is found by entry point, type stubs or data."""
    return _NEVER_IMPORTED.fullmatch(key) is not None
