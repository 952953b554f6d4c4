"""Which object a name holds and which function a call reaches, as seen by what then blocks."""

import pytest
from stalls import reported_and_marked

PROGRAMS = {
    "attributes set by methods": """
        class Store:
            def __init__(self, root, client=None):
                self.root, self.names = Path(root), {}
                self.http = client or requests.Session()
                self.cache = None
            def connect(self):
                self.cache = redis.Redis()
            def close(self):
                self.cache = None
            async def load(self, key):
                self.names.get(key)
                self.http.get(key)  # blocks
                self.cache.get(key)  # blocks
                (self.root / key).read_text()  # blocks
    """,
    "annotations": """
        from typing import Annotated, Optional, TypeAlias, Union
        Client: TypeAlias = httpx.Client
        async def load(
            a: "Path | None", b: Optional["Path"], c: None | Path, d: Annotated[Path, 1],
            e: list[Path], f: dict[str, Path], g: tuple[str, Path], h: tuple[Path, ...],
            i: Client, j: Union[str, Path], k: httpx.AsyncClient, m: anyio.Path,
        ):
            a.unlink()  # blocks
            b.unlink()  # blocks
            c.unlink()  # blocks
            d.unlink()  # blocks
            [one.unlink() for one in e]  # blocks
            f[j].unlink()  # blocks
            name, path = g
            name.replace("a", "b")
            path.unlink()  # blocks
            h[3].unlink()  # blocks
            i.get(j)  # blocks
            j.replace("a", "b")
            await asyncio.gather(k.get(j), m.unlink())
    """,
    "fields": """
        from pydantic import BaseModel, PrivateAttr
        @dataclasses.dataclass
        class Job:
            root: Path
            extra: typing.Any
            http: typing.Any = dataclasses.field(default_factory=requests.Session)
            def __post_init__(self):
                self.cache = redis.Redis()
                self.root.mkdir()
            async def run(self):
                self.root.touch()  # blocks
                self.http.get("u")  # blocks
                self.cache.ping()  # blocks
        @attr.s
        class Old:
            root = attr.ib(type=Path)
            http = attr.ib(default=attr.Factory(httpx.Client))
        class Settings(BaseModel):
            _http = PrivateAttr(default_factory=lambda: httpx.Client())
        async def start(old: Old, settings: Settings, root):
            job = Job(root, redis.Redis())  # blocks
            job.extra.ping()  # blocks
            old.root.touch()  # blocks
            old.http.get("u")  # blocks
            settings._http.get("u")  # blocks
    """,
    "properties": """
        class Disk:
            @functools.cached_property
            def root(self):
                return Path("/srv")
            @property
            def state(self):
                return self.root.read_text()
            @state.setter
            def state(self, value): ...
            @functools.cached_property
            def serial(self):
                return self.root.read_text()
            async def report(self):
                self.serial
                return self.state  # blocks
    """,
    "factories and singletons": """
        _cache = None
        def cache():
            global _cache
            if _cache is None:
                _cache = redis.Redis()
            return _cache
        @functools.lru_cache
        def storage():
            return boto3.client("s3")
        def make(kind) -> httpx.Client:
            return kind()
        class Api:
            _shared = None
            @classmethod
            def shared(cls):
                if cls._shared is None:
                    cls._shared = cls()
                return cls._shared
            @classmethod
            def of(cls):
                return cls()
            def __call__(self):
                time.sleep(1)
            @staticmethod
            def pause():
                time.sleep(1)
        async def run(kind):
            cache().get("k")  # blocks
            storage().list_buckets()  # blocks
            make(kind).get("u")  # blocks
            Api.of()()  # blocks
            Api.pause()  # blocks
            Api.shared().pause()  # blocks
            client = storage()
    """,
    "context managers": """
        @contextlib.contextmanager
        def client():
            with httpx.Client() as made:
                yield made
        @contextlib.asynccontextmanager
        async def cache():
            yield redis.Redis()
        class Remote:
            def __enter__(self):
                return requests.Session()
        class Locked:
            def __enter__(self):
                time.sleep(1)
        async def run():
            with client() as a, Remote() as b, contextlib.closing(httpx.Client()) as c:
                a.get("u")  # blocks
                b.get("u")  # blocks
                c.get("u")  # blocks
            async with cache() as d, httpx.AsyncClient() as e:
                d.get("k")  # blocks
                await e.get("u")
            with Locked():  # blocks
                pass
            with contextlib.ExitStack() as stack:
                stack.enter_context(client()).get("u")  # blocks
    """,
    "functions as values": """
        post = functools.partial(requests.post, timeout=5)
        nap = time.sleep
        def twice(action):
            action()
        def read(source):
            return source.read_text()
        async def run():
            post("u")  # blocks
            nap(1)  # blocks
            later = functools.partial(read, Path("a"))
            later()  # blocks
            twice(later)  # blocks
            def unused():
                time.sleep(1)
            def used():
                time.sleep(1)
            used()  # blocks
            async def inner():
                time.sleep(1)  # blocks
            return lambda: time.sleep(1)
    """,
    "overrides": """
        class Source(abc.ABC):
            @abc.abstractmethod
            def read(self): ...
            def name(self):
                raise NotImplementedError
            def pause(self):
                time.sleep(1)
            async def run(self):
                self.name()
                self.read()  # blocks
        class Remote(Source):
            def read(self):
                return requests.get("u")
            def name(self):
                return "remote"
            def pause(self):
                return None
            async def rest(self):
                self.pause()
                super().pause()  # blocks
        async def use(source: Source):
            source.read()  # blocks
    """,
    "a subclass of a client": """
        class Api(requests.Session):
            def request(self, *arguments):
                return super().request(*arguments)
        async def run(api: Api):
            api.mount("a", None)
            api.get("u")  # blocks
            api.request("GET", "u")  # blocks
    """,
    "injected dependencies": """
        from fastapi import Depends
        def cache():
            yield redis.Redis()
        class Service:
            def __init__(self, store=Depends(cache)):
                self.store = store
            def count(self):
                return self.store.incr("k")
        def token():
            return requests.get("u").text
        Cache = typing.Annotated[typing.Any, Depends(cache)]
        async def run(a: Cache, b=Depends(cache), c=Depends(Service), d=Depends(token)):
            a.get("k")  # blocks
            b.get("k")  # blocks
            c.count()  # blocks
    """,
    "a client given to a constructor": """
        class Service:
            def __init__(self, http):
                self.http = http
            def load(self):
                return self.http.get("u")
        remote, local = Service(requests.Session()), Service({})
        async def run():
            local.load()
            remote.load()  # blocks
    """,
    "what subclasses provide": """
        class Mixin:
            async def run(self):
                self.http.get("u")  # blocks
                self.fetch()  # blocks
                self.names.get("a")
        class Api(Mixin):
            def __init__(self):
                self.http, self.names = requests.Session(), {}
            def fetch(self):
                time.sleep(1)
        class Base:
            def __init__(self, cache):
                self.cache = cache
        class Child(Base):
            def __init__(self):
                super().__init__(redis.Redis())
            async def run(self):
                self.cache.get("k")  # blocks
    """,
    "a client made on first use": """
        class Store:
            def __init__(self):
                self._client = None
            @property
            def client(self):
                if self._client is None:
                    self._client = boto3.client("s3")
                return self._client
            def __getitem__(self, key):
                return self.client.get_object(Key=key)
            async def load(self):
                self.client
                self["a"]  # blocks
    """,
    "one of several": """
        class Remote:
            def load(self):
                return requests.get("u")
            def name(self):
                return "remote"
        class Local:
            def load(self):
                return open("a")
        def backend(kind):
            if kind:
                return Remote()
            return Local()
        def slow():
            time.sleep(1)
        def quick():
            return 1
        ACTIONS, CLASSES = {"slow": slow, "quick": quick}, {"a": Remote, "b": Local}
        async def run(kind):
            backend(kind).name()
            backend(kind).load()  # blocks
            CLASSES[kind]().load()  # blocks
            ACTIONS["quick"]()
            ACTIONS[kind]()  # blocks
            for step in (quick, slow):
                step()  # blocks
    """,
    "branches that constants rule out": """
        def save(path=None, *, cached=True, mode="memory"):
            if path is not None:
                open(path)
            if not cached:
                time.sleep(1)
            if mode == "remote":
                requests.get("u")
        def relay(cached=True):
            save(cached=cached)
        def fetch(wanted=True, client=None):
            if wanted:
                (client or httpx.Client()).get("u")
        def injected(function):
            return lambda: function(redis.Redis())
        @injected
        def count(cache: redis.Redis = None):
            return cache and cache.incr("k")
        async def run(x):
            save()
            save(None, cached=True)
            relay()
            fetch(False)
            save(x)  # blocks
            save(cached=x)  # blocks
            save(mode="remote")  # blocks
            save(**x)  # blocks
            relay(False)  # blocks
            fetch()  # blocks
            count()  # blocks
    """,
    "code that makes no sense": """
        from fastapi import Depends
        global nothing
        a, *b = 1, 2
        again = functools.partial(again)
        def itself(function=None):
            return itself
        def ring(x=Depends(lambda: ring())):
            return functools.partial(ring, functools.partial(ring, x))
        class Odd:
            field = dataclasses.field()
            __enter__ = __getitem__ = 3
            other = attr.Factory()
        @itself
        @Odd
        def slow(self=None, *, flag=False):
            flag or time.sleep(1)
        async def run(x: tuple[()], y: typing.Annotated[()], z=Depends(), w=Depends(ring)):
            functools.partial()(), again(), ring()()(), Odd(1, 2).field, Odd().other
            asyncio.to_thread(), asyncio.wrap_future(), asyncio.get_event_loop().call_later()
            contextlib.ExitStack().enter_context(), contextlib.closing()
            with Odd() as odd:
                odd[1]
            slow(1, 2, 3, unknown=None)  # blocks
    """,
    "recursion": """
        def first(n):
            return second(n)
        def second(n):
            third(n)
            time.sleep(1)
        def third(n):
            return first(n - 1)
        def pure(n):
            return pure(n - 1)
        async def run():
            pure(3)
            first(3)  # blocks
            second(3)  # blocks
            third(3)  # blocks
    """,
    "a coroutine answers only for itself": """
        async def inner():
            time.sleep(1)  # blocks
        def start():
            return asyncio.create_task(inner())
        async def outer():
            start()
            await inner()
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_calls_and_types_are_followed(project, name):
    reported, marked = reported_and_marked(project, PROGRAMS[name])
    assert reported == marked


def test_objects_are_followed_through_packages(project):
    others = {
        "app/__init__.py": "",
        "app/core/__init__.py": "from .config import *",
        "app/core/config.py": """
            import pathlib
            class Settings:
                data = pathlib.Path(__file__).resolve().parents[1] / "data"
            settings = Settings()
        """,
    }
    source = """
        from . import core
        async def run():
            from app.core import settings
            core.settings.data.mkdir()  # blocks
            settings.data.joinpath("a").touch()  # blocks
            return settings.data.name.replace("a", "b")
    """
    reported, marked = reported_and_marked(project, source, others)
    assert reported == marked
