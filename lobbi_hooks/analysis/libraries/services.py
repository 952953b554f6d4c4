"""HTTP clients, mail, caches, brokers and the SDKs of hosted services."""

from lobbi_hooks.analysis.libraries.kinds import DATABASE, NETWORK, Kind, each, words

_VERBS = "get post put patch delete head options request"
_INERT = words(
    """close meta exceptions headers default_headers base_url api_key timeout name id
    startswith endswith strip lstrip rstrip split lower upper format encode decode"""
)
"""What a client knows by itself, and what is done with such text."""


def _client(free: str = "", gives: dict[str, str] | None = None, lazy: str = "") -> Kind:
    """An SDK's client, every method of which calls its service, but those named."""
    return Kind(
        is_fluent=True,
        client=NETWORK,
        free=_INERT | words(free),
        gives=gives or {},
        lazy=words(lazy),
    )


def _calling(methods: str) -> Kind:
    return Kind(blocking=each(methods, NETWORK))


def _builder(methods: str) -> Kind:
    """It builds a request by chained calls, which only these methods send."""
    return Kind(blocking=each(methods, NETWORK), is_fluent=True)


KINDS = {
    "http": _calling(f"{_VERBS} send stream open urlopen getresponse connect"),
    "client": _client(
        """set_missing_host_key_policy load_system_host_keys get_transport set_debuglevel set_pasv
        has_extn presigned_get_object presigned_put_object topic_path subscription_path""",
        each("with_options options", "client"),
    ),
    "aws": Kind(gives=each("client resource create_client", "aws client")),
    "aws client": _client(
        "generate_presigned_url generate_presigned_post generate_db_auth_token can_paginate key",
        each("get_paginator get_waiter batch_writer", "aws client"),
        lazy="paginate all filter",
    ),
    "google storage": _client(
        "generate_signed_url public_url batch", each("bucket blob", "google storage")
    ),
    "azure storage": _client(
        "url", each("get_blob_client get_container_client", "azure storage"), lazy="list_blobs"
    ),
    "redis": _client(
        "connection_pool get_encoder get_connection_kwargs set_response_callback",
        each("json ft ts bf register_script", "redis")
        | {"pipeline": "builder", "pubsub": "subscription", "lock": "redis lock"},
        lazy="scan_iter hscan_iter sscan_iter zscan_iter",
    ),
    "subscription": _calling("subscribe psubscribe listen"),
    "redis lock": _calling("acquire release extend"),
    "mongo": _client(
        "start_session codec_options",
        each("get_database get_default_database get_collection with_options", "mongo"),
        lazy="find",
    ),
    "builder": _builder("execute"),
    "supabase": _builder("execute upload download sign_up sign_in_with_password get_user"),
    "firestore": _builder("get set add create update delete stream commit"),
    "bigquery": _calling(
        "query query_and_wait get_table create_table insert_rows insert_rows_json list_rows"
    ),
    "docker": _client("attrs short_id"),
    "twilio": _builder("create fetch list update delete"),
    "model": Kind(
        blocking=each(
            """invoke batch predict embed_query embed_documents generate_content send_message
            similarity_search""",
            NETWORK,
        ),
        gives=each("bind bind_tools with_structured_output with_config start_chat", "model"),
    ),
    "genai": Kind(properties=each("models files", "client")),
    "broker": Kind(
        blocking=each(
            """channel basic_publish basic_get start_consuming queue_declare exchange_declare
            queue_bind flush""",
            NETWORK,
        ),
        gives={"channel": "broker"},
    ),
    "downloader": _calling("extract_info download"),
    "cache": _calling(
        """get set add delete touch has_key get_many set_many delete_many get_or_set incr decr
        clear"""
    ),
    "mail": _calling("send"),
}

MAKERS = {
    **each(
        """requests.Session requests.session httpx.Client urllib3.PoolManager urllib3.ProxyManager
        http.client.HTTPConnection http.client.HTTPSConnection urllib.request.build_opener
        requests_cache.CachedSession requests_oauthlib.OAuth2Session cloudscraper.create_scraper""",
        "http",
    ),
    **each(
        """redis.Redis redis.StrictRedis redis.from_url redis.Redis.from_url redis.Redis.from_pool
        redis.StrictRedis.from_url redis.RedisCluster redis.RedisCluster.from_url valkey.Valkey
        valkey.from_url django_redis.get_redis_connection""",
        "redis",
    ),
    **each("boto3.Session botocore.session.get_session", "aws"),
    **each(
        """boto3.client boto3.resource botocore.client.BaseClient mypy_boto3_s3.S3Client
        mypy_boto3_sqs.SQSClient mypy_boto3_dynamodb.DynamoDBClient""",
        "aws client",
    ),
    **each("MongoClient collection.Collection database.Database", "mongo", "pymongo."),
    **each("Client Bucket Blob", "google storage", "google.cloud.storage."),
    **each(
        """BlobServiceClient BlobClient ContainerClient BlobServiceClient.from_connection_string
        BlobClient.from_connection_string ContainerClient.from_connection_string""",
        "azure storage",
        "azure.storage.blob.",
    ),
    **each("from_env DockerClient DockerClient.from_env APIClient", "docker", "docker."),
    "docker.models.containers.Container": "docker",
    **each("CoreV1Api AppsV1Api BatchV1Api CustomObjectsApi", "client", "kubernetes.client."),
    **each(
        """elasticsearch.Elasticsearch opensearchpy.OpenSearch openai.OpenAI openai.AzureOpenAI
        openai.Client anthropic.Anthropic anthropic.Client groq.Groq cohere.Client ollama.Client
        smtplib.SMTP smtplib.SMTP_SSL ftplib.FTP ftplib.FTP_TLS imaplib.IMAP4 imaplib.IMAP4_SSL
        poplib.POP3 poplib.POP3_SSL paramiko.SSHClient paramiko.SFTPClient minio.Minio
        slack_sdk.WebClient sendgrid.SendGridAPIClient github.Github stripe.StripeClient
        qdrant_client.QdrantClient chromadb.HttpClient hvac.Client xmlrpc.client.ServerProxy
        tavily.TavilyClient duckduckgo_search.DDGS spotipy.Spotify jira.JIRA""",
        "client",
    ),
    **each("supabase.create_client supabase.Client", "supabase"),
    **each("google.cloud.firestore.Client firebase_admin.firestore.client", "firestore"),
    "google.cloud.bigquery.Client": "bigquery",
    "googleapiclient.discovery.build": "builder",
    "google.genai.Client": "genai",
    "twilio.rest.Client": "twilio",
    **each(
        """langchain_openai.ChatOpenAI langchain_openai.OpenAIEmbeddings
        langchain_openai.AzureChatOpenAI langchain_anthropic.ChatAnthropic
        langchain_core.language_models.BaseChatModel google.generativeai.GenerativeModel""",
        "model",
    ),
    **each("pika.BlockingConnection kafka.KafkaProducer confluent_kafka.Producer", "broker"),
    **each("yt_dlp.YoutubeDL youtube_dl.YoutubeDL", "downloader"),
    **each("pymemcache.Client pymemcache.PooledClient pymemcache.HashClient", "cache"),
    **each("EmailMessage EmailMultiAlternatives", "mail", "django.core.mail."),
}

OBJECTS = {"django.core.cache.cache": "cache"}

BLOCKING = {
    **each(_VERBS, NETWORK, "requests."),
    **each(_VERBS, NETWORK, "requests.api."),
    **each(f"{_VERBS} stream", NETWORK, "httpx."),
    **each(
        """urllib.request.urlopen urllib.request.urlretrieve urllib3.request smtplib.SMTP
        smtplib.SMTP_SSL imaplib.IMAP4 imaplib.IMAP4_SSL poplib.POP3 poplib.POP3_SSL
        dns.resolver.resolve pika.BlockingConnection websocket.create_connection
        huggingface_hub.hf_hub_download huggingface_hub.snapshot_download litellm.completion
        litellm.embedding ollama.chat ollama.generate google.oauth2.id_token.verify_oauth2_token
        cloudinary.uploader.upload resend.Emails.send""",
        NETWORK,
    ),
    **each("send_mail send_mass_mail mail_admins mail_managers", NETWORK, "django.core.mail."),
    **each("read_sql read_sql_query read_sql_table", DATABASE, "pandas."),
}

FAMILIES = {
    "stripe": words("create retrieve list modify delete cancel search confirm capture"),
    "openai": words("create generate"),
}
"""Packages each of whose classes calls a service with these methods."""

CONNECTS_IF_TOLD_WHERE = words("smtplib.SMTP smtplib.SMTP_SSL")
"""Without arguments, these do not connect yet."""
