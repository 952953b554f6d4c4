"""Locks, pools of workers, tasks and event loops, and the requests that can be awaited."""

import re

from lobbi_hooks.analysis.libraries.kinds import each, words
from lobbi_hooks.core.regex import regex

THREAD_LOCKS = frozenset(
    f"{module}.{name}" for module in ("threading", "multiprocessing") for name in ("Lock", "RLock")
)
HANDLE_METHODS = words(
    """write writelines flush read readline readlines send sendall recv execute executemany
    executescript commit rollback fetchone fetchall basic_publish"""
)
"""Of a file, socket or connection that only one thread may use at a time."""

WORKER_POOLS = words(
    """concurrent.futures.ThreadPoolExecutor concurrent.futures.thread.ThreadPoolExecutor
    concurrent.futures.ProcessPoolExecutor multiprocessing.Pool multiprocessing.pool.Pool
    multiprocessing.pool.ThreadPool multiprocessing.dummy.Pool p-limit: p-queue:"""
)
SUBMITS = words("submit apply_async map_async starmap_async add")
"""Methods of a pool that take a task and give a future."""
SUBMITS_AND_WAITS = words("map starmap imap imap_unordered apply")
FUTURE_WAITS = words("result exception wait as_completed")

STARTS_TASK = words("asyncio.create_task asyncio.ensure_future asyncio.tasks.create_task")
LOOPS = words(
    """asyncio.get_event_loop asyncio.get_running_loop asyncio.new_event_loop
    asyncio.AbstractEventLoop"""
)
RUNS_A_LOOP = words("asyncio.run anyio.run uvloop.run")
TO_SYNC = "asgiref.sync.async_to_sync"
LOOP_PROBES = words("get_running_loop _get_running_loop is_running current_async_library")
"""Code that asks these has a way of its own for when a loop is running."""
REENTRANT_LOOPS = words("nest_asyncio nest_asyncio2")

HTTP_VERBS = words("get post put patch delete head options request send stream fetch")
WRITING_VERBS = words("post put patch delete send sendMail")
HTTP, SERVICE = "HTTP client", "service client"
ASYNC_CLIENTS = {
    **each(
        """httpx.AsyncClient aiohttp.ClientSession aiohttp.client.ClientSession
        tornado.httpclient.AsyncHTTPClient curl_cffi.requests.AsyncSession niquests.AsyncSession
        aiohttp_retry.RetryClient""",
        HTTP,
    ),
    **each(
        """openai.AsyncOpenAI openai.AsyncAzureOpenAI anthropic.AsyncAnthropic groq.AsyncGroq
        elasticsearch.AsyncElasticsearch slack_sdk.web.async_client.AsyncWebClient
        qdrant_client.AsyncQdrantClient ollama.AsyncClient cohere.AsyncClient""",
        SERVICE,
    ),
}
"""Each awaited method of a service's client is a request."""
REQUESTS = regex(
    r"""aiohttp\.request | aiosmtplib\.send | litellm\.a(completion|embedding)
    | \$?fetch | (node-fetch|cross-fetch|isomorphic-(un)?fetch|ofetch|undici):(\$?o?fetch|request)?
    | (axios:?|got:|ky:|superagent:)(\.?(create|extend)\(\))?
      (\.?(get|post|put|patch|delete|head|request))?
    | (openai|stripe|@anthropic-ai/sdk|@?octokit(/rest)?|@slack/web-api):\w*\(\)(\.\w+){2,}
    | @aws-sdk/client-[\w-]+:\w+\(\)\.send | nodemailer:createTransport\(\)\.sendMail""",
    re.VERBOSE,
)
"""Functions that send one, by their names in Python and their references in scripts."""
PACING = regex(
    r"sleep|delay|throttl|rate_?limit|limiter|back_?off|semaphore|\b(wait|pause|setTimeout)\b",
    re.IGNORECASE,
)
