import pytest
from stalls import stalls

from lobbi_hooks.analysis.libraries.blocking import built_in_libraries
from lobbi_hooks.models.index import patterns_of
from lobbi_hooks.models.loader import built_in

START = """
import docker, git, openai, smtplib, sqlite3, stripe, supabase, tarfile
from google.cloud import storage
s3, cache, mongo = boto3.client("s3"), redis.Redis(), pymongo.MongoClient()
users, table = mongo.shop.users, boto3.resource("dynamodb").Table("t")
ai, rows, jobs = openai.OpenAI(), supabase.create_client("u", "k").table("t"), queue.Queue()
async def run(x, repo: git.Repo, child: subprocess.Popen):
    """


def test_every_kind_that_is_named_is_described():
    objects = {row.name for model in built_in() for row in model.object}
    rows = [row for model in built_in() for row in (*model.call, *model.attribute)]
    owners = {one.partition(".")[0] for row in rows for one in patterns_of(row)}
    given = {row.gives for row in rows}
    assert {one for one in owners | given if " " in one} <= objects | {"free text"}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("redis.client.Redis", "redis client"),
        ("redis.client.Redis.from_url", "redis client"),
        ("pymongo.mongo_client.MongoClient", "mongo client"),
        ("sqlalchemy.engine.base.Engine", "database engine"),
        ("sqlalchemy.ext.asyncio.session.AsyncSession", "async session"),
        ("redis.asyncio.client.Redis", ""),
        ("azure.storage.blob.aio.BlobClient", ""),
        ("pymongo.asynchronous.collection.Collection", ""),
    ],
)
def test_a_class_is_the_same_by_a_longer_path(name, kind):
    assert built_in_libraries().made_by(name) == kind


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
