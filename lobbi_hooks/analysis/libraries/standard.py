"""The standard library's sockets, processes, threads and event loop."""

from lobbi_hooks.analysis.libraries.kinds import NETWORK, PROCESS, SLEEP, Kind, each, words

_RECEIVING = "recv recvfrom recv_into recvfrom_into recvmsg"

KINDS = {
    "socket": Kind(
        blocking=each(f"{_RECEIVING} connect connect_ex send sendall sendfile accept", NETWORK),
        settles=words("setblocking"),
    ),
    "datagram socket": Kind(blocking=each(_RECEIVING, NETWORK), settles=words("setblocking")),
    "process": Kind(
        blocking=each("wait communicate", PROCESS),
        properties=each("stdout stderr", "pipe"),
        settles=words("poll"),
    ),
    "pipe": Kind(blocking=each("read readline readlines", PROCESS)),
    "thread": Kind(blocking=each("join wait", SLEEP), settles=words("is_set")),
    "queue": Kind(blocking=each("get join", SLEEP), settles=words("empty qsize")),
    "executor": Kind(gives={"submit": "future"}, blocking={"map": SLEEP}),
    "pool": Kind(blocking=each("map starmap apply join", PROCESS)),
    "future": Kind(blocking=each("result exception", SLEEP), settles=words("done")),
    "loop": Kind(),
    "exit stack": Kind(),
}

MAKERS = {
    **each("socket create_connection create_server", "socket", "socket."),
    **each("ExitStack AsyncExitStack", "exit stack", "contextlib."),
    "subprocess.Popen": "process",
    **each("Thread Timer Event Condition Barrier", "thread", "threading."),
    **each("Process Event", "thread", "multiprocessing."),
    **each("Queue SimpleQueue LifoQueue PriorityQueue", "queue", "queue."),
    **each("Queue JoinableQueue", "queue", "multiprocessing."),
    **each("Pool ThreadPool", "pool", "multiprocessing."),
    **each("ThreadPoolExecutor ProcessPoolExecutor Executor", "executor", "concurrent.futures."),
    "asyncio.run_coroutine_threadsafe": "future",
    **each("get_running_loop get_event_loop AbstractEventLoop", "loop", "asyncio."),
}

BLOCKING = {
    **each("time.sleep builtins.input getpass.getpass sys.stdin.read sys.stdin.readline", SLEEP),
    **each("wait as_completed", SLEEP, "concurrent.futures."),
    **each(
        """gethostbyname gethostbyname_ex gethostbyaddr getaddrinfo getnameinfo getfqdn
        create_connection""",
        NETWORK,
        "socket.",
    ),
    **each("ssl.get_server_certificate select.select", NETWORK),
    **each("run call check_call check_output getoutput getstatusoutput", PROCESS, "subprocess."),
    **each("system popen wait waitpid waitid wait3 wait4", PROCESS, "os."),
    "pexpect.run": PROCESS,
}

TIMEOUT_LAST = words("time.sleep select.select")
"""Their last argument is how long they wait."""
