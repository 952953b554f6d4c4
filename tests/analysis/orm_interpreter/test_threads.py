import pytest
from stalls import reported_and_marked, stalls

WORK = """
from asgiref.sync import sync_to_async
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool
pool = ThreadPoolExecutor()
def work(*_):
    time.sleep(1)
def chunks():
    with open("a") as file:
        yield from file
def download():
    return chunks()
async def run(other, root: Path):
    loop = asyncio.get_running_loop()
    """


@pytest.mark.parametrize(
    "line",
    [
        "await asyncio.to_thread(work, 1)",
        "await asyncio.to_thread(lambda: work())",
        "await loop.run_in_executor(None, functools.partial(work, 1))",
        "await other.async_add_executor_job(lambda: work())",
        "await anyio.to_thread.run_sync(work)",
        "await run_in_threadpool(work)",
        "await sync_to_async(work, thread_sensitive=False)()",
        "await asyncio.gather(*(asyncio.to_thread(work, one) for one in other))",
        "threading.Thread(target=work).start()",
        "other.add_task(work, 1)",
        "await asyncio.wrap_future(pool.submit(work))",
        "job = pool.submit(work); await asyncio.wrap_future(job); job.result()",
        "job = pool.submit(work); job.done() and job.result()",
        "job = loop.run_in_executor(pool, work); await job; job.result()",
        "return StreamingResponse(chunks())",
        "body = download(); return StreamingResponse(content=body)",
        "await asyncio.to_thread(list, root.rglob('*'))",
        "await loop.run_in_executor(None, list, os.walk(root))",
    ],
)
def test_work_in_a_thread_does_not_block(project, line):
    assert stalls(project, WORK + line) == []


@pytest.mark.parametrize(
    "line",
    [
        "await asyncio.to_thread(work())",
        "await asyncio.to_thread(print, root.read_text())",
        "await sync_to_async(work())",
        "threading.Thread(target=work()).start()",
        "await asyncio.wait_for(work(), 1)",
        "await time.sleep(1)",
        "pool.submit(work).result()",
        "list(pool.map(work, other))",
        "thread = threading.Thread(target=work); thread.start(); thread.join()",
        "asyncio.run_coroutine_threadsafe(other(), loop).result()",
        "loop.call_later(5, work)",
        "[one for one in chunks()]",
        "return StreamingResponse(io.BytesIO(b''.join(chunks())))",
        "await asyncio.to_thread(print, list(root.rglob('*')))",
        "(await asyncio.to_thread(open, 'a')).read()",
        "(await loop.run_in_executor(None, redis.Redis)).ping()",
    ],
)
def test_work_that_stays_on_the_loop_blocks(project, line):
    assert len(stalls(project, WORK + line)) == 1


def test_a_decorator_is_judged_by_what_it_does(project):
    source = """
        from celery import shared_task
        from somewhere import wrapped
        def aside(function):
            async def wrapper(*arguments):
                return await asyncio.to_thread(function, *arguments)
            return wrapper
        def detached(name):
            def decorate(function):
                def wrapper():
                    threading.Thread(target=function, name=name).start()
                return wrapper
            return decorate
        def logged(function):
            @functools.wraps(function)
            def wrapper(*arguments, **options):
                return function(*arguments, **options)
            return wrapper
        def disguised(function):
            async def wrapper():
                return function()
            return wrapper
        @aside
        def a(): time.sleep(1)
        @detached("b")
        def b(): time.sleep(1)
        @logged
        def c(): time.sleep(1)
        @disguised
        def d(): time.sleep(1)
        @wrapped
        def e(): time.sleep(1)
        @shared_task
        def f(): time.sleep(1)
        async def run():
            asyncio.create_task(a())
            b()
            c()  # blocks
            await d()  # blocks
            await e()
            e()  # blocks
            f.delay()
    """
    reported, marked = reported_and_marked(project, source)
    assert reported == marked


def test_a_decorator_is_judged_alike_however_often_it_is_used(project):
    source = "def logged(f):\n    return lambda: f()\n" + "".join(
        f"@logged\ndef f{n}(): time.sleep(1)\nasync def g{n}(): f{n}()\n" for n in range(200)
    )
    assert len(stalls(project, source)) == 200
