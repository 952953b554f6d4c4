"""What is known of libraries: which calls block, and what kind of object each call gives."""

from msgspec import Struct

NETWORK, FILE, STAT, PROCESS, SLEEP, DATABASE = (
    "network",
    "file",
    "stat",
    "process",
    "sleep",
    "database",
)
"""What a thread waits for. `STAT` is one quick look at the file system."""


class Kind(Struct, frozen=True):
    """A kind of object."""

    blocking: dict[str, str] = {}
    """Methods, with what each waits for."""
    gives: dict[str, str] = {}
    """Methods, with the kind that each returns; `*` before the kind for many of them."""
    properties: dict[str, str] = {}
    client: str = ""
    """For an SDK's client, whose methods are reached through any attributes: what they wait for."""
    free: frozenset[str] = frozenset()
    """A client's methods that only build something."""


def _each(names: str, value: str, prefix: str = "") -> dict[str, str]:
    return {prefix + name: value for name in names.split()}


_VERBS = "get post put patch delete head options request"

KINDS = {
    "path": Kind(
        blocking=_each(
            """open read_text read_bytes write_text write_bytes unlink rename replace rmdir mkdir
            touch chmod symlink_to hardlink_to iterdir glob rglob walk copy copy_into move""",
            FILE,
        )
        | _each(
            "exists is_file is_dir is_symlink is_socket is_mount stat lstat readlink samefile", STAT
        ),
        gives=_each(
            "joinpath with_name with_stem with_suffix resolve absolute expanduser relative_to",
            "path",
        )
        | _each("iterdir glob rglob", "*path"),
        properties={"parent": "path"},
    ),
    "http": Kind(blocking=_each(f"{_VERBS} send stream urlopen getresponse", NETWORK)),
    "socket": Kind(blocking=_each("connect recv recvfrom sendall accept", NETWORK)),
    "process": Kind(blocking=_each("wait communicate", PROCESS)),
    "thread": Kind(blocking=_each("join wait", SLEEP)),
    "queue": Kind(blocking=_each("get join", SLEEP)),
    "executor": Kind(gives={"submit": "future"}, blocking={"map": SLEEP}),
    "future": Kind(blocking={"result": SLEEP}),
    "archive": Kind(blocking=_each("extract extractall add write writestr", FILE)),
    "client": Kind(
        client=NETWORK,
        free=frozenset(
            """pipeline pubsub lock register_script get_paginator get_waiter generate_presigned_url
            generate_presigned_post batch_writer get_database get_collection with_options bucket
            blob collection document table from_ select insert eq options close
            set_missing_host_key_policy set_debuglevel get_blob_client get_container_client
            topic_path subscription_path append items keys values""".split()  # noqa: SIM905
        ),
    ),
    "redis": Kind(
        client=NETWORK,
        free=frozenset({"pubsub", "lock", "register_script", "close", "json", "ft"}),
        gives={"pipeline": "pipeline"},
    ),
    "pipeline": Kind(blocking={"execute": NETWORK}),
    "aws session": Kind(gives=_each("client resource", "client")),
    "model": Kind(blocking=_each("invoke batch predict embed_query embed_documents", NETWORK)),
    "repository": Kind(client=PROCESS, free=frozenset({"close", "update_environment"})),
    "cache": Kind(
        blocking=_each("get set add delete get_many set_many get_or_set incr decr clear", NETWORK)
    ),
    "storage": Kind(blocking=_each("open save delete exists listdir size", FILE)),
    "mail": Kind(blocking={"send": NETWORK}),
    # Their queries are followed in `analysis.orm`.
    "connection": Kind(
        blocking=_each("commit rollback executescript", DATABASE), gives={"cursor": "connection"}
    ),
    "async connection": Kind(gives=_each("cursor acquire connection", "async connection")),
    "engine": Kind(
        gives=_each("connect begin", "session"), blocking=_each("connect begin", DATABASE)
    ),
    "async engine": Kind(gives=_each("connect begin", "async session")),
    "session": Kind(blocking=_each("commit flush", DATABASE)),
    "async session": Kind(),
    "session maker": Kind(gives={"begin": "session", "": "session"}),
    "async session maker": Kind(gives={"begin": "async session", "": "async session"}),
    "flask database": Kind(properties={"session": "session", "engine": "engine"}),
}

MAKERS = {
    **_each("Path PosixPath WindowsPath Path.home Path.cwd", "path", "pathlib."),
    **_each("requests.Session requests.session requests.sessions.Session httpx.Client", "http"),
    **_each("urllib3.PoolManager http.client.HTTPConnection http.client.HTTPSConnection", "http"),
    **_each("socket.socket socket.create_connection", "socket"),
    "subprocess.Popen": "process",
    **_each("threading.Thread threading.Event multiprocessing.Process", "thread"),
    **_each("queue.Queue queue.SimpleQueue multiprocessing.Queue", "queue"),
    **_each(
        "ThreadPoolExecutor ProcessPoolExecutor thread.ThreadPoolExecutor",
        "executor",
        "concurrent.futures.",
    ),
    **_each("tarfile.open tarfile.TarFile zipfile.ZipFile", "archive"),
    **_each(
        """redis.Redis redis.StrictRedis redis.from_url redis.Redis.from_url redis.client.Redis
        redis.StrictRedis.from_url redis.RedisCluster valkey.Valkey valkey.from_url
        django_redis.get_redis_connection""",
        "redis",
    ),
    **_each("boto3.Session boto3.session.Session", "aws session"),
    **_each(
        """boto3.client boto3.resource botocore.client.BaseClient pymongo.MongoClient
        pymongo.collection.Collection pymongo.database.Database elasticsearch.Elasticsearch
        opensearchpy.OpenSearch openai.OpenAI openai.AzureOpenAI openai.Client anthropic.Anthropic
        anthropic.Client groq.Groq cohere.Client ollama.Client smtplib.SMTP smtplib.SMTP_SSL
        ftplib.FTP ftplib.FTP_TLS imaplib.IMAP4 imaplib.IMAP4_SSL paramiko.SSHClient
        docker.from_env docker.DockerClient docker.APIClient docker.client.DockerClient
        google.cloud.storage.Client google.cloud.bigquery.Client google.cloud.firestore.Client
        azure.storage.blob.BlobServiceClient azure.storage.blob.BlobClient minio.Minio
        slack_sdk.WebClient twilio.rest.Client sendgrid.SendGridAPIClient github.Github
        stripe.StripeClient qdrant_client.QdrantClient chromadb.HttpClient hvac.Client
        kubernetes.client.CoreV1Api kubernetes.client.AppsV1Api kubernetes.client.BatchV1Api
        xmlrpc.client.ServerProxy tavily.TavilyClient duckduckgo_search.DDGS""",
        "client",
    ),
    **_each(
        """langchain_openai.ChatOpenAI langchain_openai.OpenAIEmbeddings
        langchain_openai.AzureChatOpenAI langchain_anthropic.ChatAnthropic""",
        "model",
    ),
    **_each("git.Repo git.Repo.clone_from git.Repo.init git.repo.Repo", "repository"),
    **_each("EmailMessage EmailMultiAlternatives", "mail", "django.core.mail."),
    **_each(
        """sqlite3.connect sqlite3.Connection sqlite3.Cursor psycopg2.connect psycopg.connect
        psycopg.Connection psycopg.Cursor psycopg2.extensions.connection psycopg2.extensions.cursor
        pymysql.connect MySQLdb.connect mysql.connector.connect pyodbc.connect duckdb.connect
        oracledb.connect""",
        "connection",
    ),
    **_each(
        """aiosqlite.connect aiosqlite.Connection asyncpg.connect asyncpg.Connection asyncpg.Pool
        asyncpg.create_pool psycopg.AsyncConnection psycopg.AsyncConnection.connect""",
        "async connection",
    ),
    **_each(
        "sqlalchemy.create_engine sqlalchemy.Engine sqlalchemy.engine.Engine "
        "sqlmodel.create_engine",
        "engine",
    ),
    **_each(
        """sqlalchemy.orm.Session sqlalchemy.orm.session.Session sqlmodel.Session
        sqlalchemy.Connection sqlalchemy.engine.Connection""",
        "session",
    ),
    **_each("sessionmaker scoped_session", "session maker", "sqlalchemy.orm."),
    **_each("create_async_engine AsyncEngine", "async engine", "sqlalchemy.ext.asyncio."),
    **_each("AsyncSession AsyncConnection", "async session", "sqlalchemy.ext.asyncio."),
    "sqlmodel.ext.asyncio.session.AsyncSession": "async session",
    "sqlalchemy.ext.asyncio.async_sessionmaker": "async session maker",
    "flask_sqlalchemy.SQLAlchemy": "flask database",
}
"""Classes and functions, with the kind of object that each makes or, as an annotation, means."""

OBJECTS = {
    "django.db.connection": "connection",
    "django.core.cache.cache": "cache",
    "django.core.files.storage.default_storage": "storage",
}

BLOCKING = {
    **_each("time.sleep builtins.input getpass.getpass", SLEEP),
    **_each(_VERBS, NETWORK, "requests."),
    **_each(f"{_VERBS} stream", NETWORK, "httpx."),
    **_each(
        """urllib.request.urlopen urllib.request.urlretrieve urllib3.request socket.gethostbyname
        socket.gethostbyaddr socket.getaddrinfo socket.getfqdn socket.create_connection
        smtplib.SMTP smtplib.SMTP_SSL imaplib.IMAP4 imaplib.IMAP4_SSL feedparser.parse
        dns.resolver.resolve git.Repo.clone_from huggingface_hub.hf_hub_download
        huggingface_hub.snapshot_download openai.ChatCompletion.create openai.Embedding.create
        openai.chat.completions.create openai.embeddings.create litellm.completion
        litellm.embedding ollama.chat django.core.mail.send_mail django.core.mail.mail_admins
        django.core.mail.send_mass_mail""",
        NETWORK,
    ),
    **_each("run call check_call check_output getoutput getstatusoutput", PROCESS, "subprocess."),
    **_each("os.system os.popen os.waitpid git.Repo", PROCESS),
    **_each(
        """builtins.open io.open codecs.open gzip.open bz2.open lzma.open tarfile.open
        zipfile.ZipFile glob.glob glob.iglob filecmp.cmp shelve.open torch.load torch.save
        joblib.load joblib.dump numpy.load numpy.save cv2.imread cv2.imwrite""",
        FILE,
    ),
    **_each(
        """listdir scandir walk remove unlink rename replace mkdir makedirs rmdir removedirs chmod
        chown symlink link fsync""",
        FILE,
        "os.",
    ),
    **_each(
        """copy copy2 copyfile copytree copyfileobj move rmtree make_archive unpack_archive
        disk_usage""",
        FILE,
        "shutil.",
    ),
    **_each(
        "TemporaryDirectory NamedTemporaryFile TemporaryFile mkdtemp mkstemp", FILE, "tempfile."
    ),
    **_each("read_csv read_excel read_parquet read_sql", FILE, "pandas."),
    **_each("exists isfile isdir getsize getmtime getctime", STAT, "os.path."),
    **_each("os.stat os.access shutil.which", STAT),
    **_each("sqlite3.connect psycopg2.connect psycopg.connect pymysql.connect", DATABASE),
    **_each("authenticate login", DATABASE, "django.contrib.auth."),
}

BLOCKING_FAMILIES = {"stripe.": ("create", "retrieve", "list", "modify", "delete", "cancel")}
"""Modules each of whose classes calls a service with these methods."""

OFFLOADERS = {
    "asyncio.to_thread": 0,
    "anyio.to_thread.run_sync": 0,
    "trio.to_thread.run_sync": 0,
    "starlette.concurrency.run_in_threadpool": 0,
    "fastapi.concurrency.run_in_threadpool": 0,
}
"""They call their argument at this position in a thread."""

THREAD_WRAPPERS = ("sync_to_async", "database_sync_to_async", "asyncify", "run_on_executor")
MEMOIZERS = (
    "lru_cache",
    "cache",
    "cached",
    "memoize",
    "cache_memoize",
    "alru_cache",
    "cached_property",
)
TASKS = ("task", "db_task", "periodic_task", "shared_task", "job", "actor", "background")
"""Decorators, by their last name. Calling a task may only queue it."""
