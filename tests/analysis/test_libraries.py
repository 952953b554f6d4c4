import pytest
from stalls import stalls

from lobbi_hooks.analysis.libraries import KINDS, MAKERS, OBJECTS, made_by

START = """
import docker, git, openai, smtplib, sqlite3, stripe, supabase, tarfile
from google.cloud import storage
s3, cache, mongo = boto3.client("s3"), redis.Redis(), pymongo.MongoClient()
users, table = mongo.shop.users, boto3.resource("dynamodb").Table("t")
ai, rows, jobs = openai.OpenAI(), supabase.create_client("u", "k").table("t"), queue.Queue()
async def run(x, repo: git.Repo, child: subprocess.Popen):
    """


def test_every_kind_that_is_named_is_described():
    named = {*MAKERS.values(), *OBJECTS.values()}
    for kind in KINDS.values():
        named |= {one.lstrip("*") for one in (*kind.gives.values(), *kind.properties.values())}
    assert named <= set(KINDS)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("redis.client.Redis", "redis"),
        ("redis.client.Redis.from_url", "redis"),
        ("pymongo.mongo_client.MongoClient", "mongo"),
        ("sqlalchemy.engine.base.Engine", "engine"),
        ("sqlalchemy.ext.asyncio.session.AsyncSession", "async session"),
        ("redis.asyncio.client.Redis", None),
        ("azure.storage.blob.aio.BlobClient", None),
        ("pymongo.asynchronous.collection.Collection", None),
    ],
)
def test_a_class_is_the_same_by_a_longer_path(name, kind):
    assert made_by(name) == kind


@pytest.mark.parametrize(
    "line",
    [
        "users.find_one({})",
        "mongo['shop'].get_collection('users').insert_one(x)",
        "table.put_item(Item=x)",
        "s3.get_waiter('bucket_exists').wait()",
        "cache.keys()",
        "cache.pipeline().set('a', 1).execute()",
        "cache.lock('a').acquire()",
        "ai.with_options(timeout=1).chat.completions.create()",
        "openai.chat.completions.create()",
        "stripe.checkout.Session.create()",
        "rows.select('*').order('id').execute()",
        "storage.Client().bucket('b').blob('c').upload_from_string(x)",
        "docker.from_env().containers.run('image')",
        "repo.remotes.origin.pull()",
        "child.stdout.readline()",
        "jobs.get(timeout=5)",
        "socket.socket().connect(x)",
        "smtplib.SMTP('mail')",
        "sqlite3.connect(x).execute('select 1')",
        "zipfile.ZipFile(x)",
        "with open(x) as file:\n        file.read()",
    ],
)
def test_it_blocks(project, line):
    assert len(stalls(project, START + line)) == 1


@pytest.mark.parametrize(
    "line",
    [
        "boto3.resource('s3').Bucket('b').Object('k')",
        "s3.generate_presigned_url('get_object').replace('a', 'b')",
        "s3.get_paginator('list_objects')",
        "s3.meta.region_name.replace('-', '')",
        "mongo.get_database('shop').users.with_options()",
        "cache.pipeline().set('a', 1)",
        "cache.register_script(x)",
        "ai.base_url.join('a')",
        "await openai.AsyncOpenAI().chat.completions.create()",
        "await stripe.Customer.create_async()",
        "rows.select('*').order('id').limit(5)",
        "storage.Client().bucket('b').blob('c')",
        "jobs.get(block=False); jobs.get(False); jobs.get_nowait(); jobs.put(x)",
        "jobs.empty() or jobs.get()",
        "child.poll() is None or child.communicate()",
        "socket.socket(socket.AF_INET, socket.SOCK_DGRAM).connect(x)",
        "link = socket.socket(); link.setblocking(False); link.recv(1)",
        "smtplib.SMTP()",
        "time.sleep(0)",
        "zipfile.ZipFile(io.BytesIO(), 'w').writestr('a', x)",
        "tarfile.open(fileobj=io.BytesIO(x))",
        "requests.Session().headers.get('a')",
        "os.path.join(x, os.environ.get('A'))",
    ],
)
def test_it_does_no_io(project, line):
    assert stalls(project, START + line) == []
