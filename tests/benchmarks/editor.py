"""Times an edit in `lobbi lsp` until its diagnostics arrive, beside `bandit` on that file.

PYTHONPATH=tests/support python tests/benchmarks/editor.py PROJECT FILE [ROUNDS]
"""

import asyncio
import re
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from editing import editing


async def main(root, path, rounds="9"):
    root = Path(root).resolve()
    ours, bandits = [], []
    async with editing(root) as editor:
        editor.open(path)
        text = editor.texts[path]
        await editor.diagnostics(path)
        for number in range(int(rounds)):
            start = perf_counter()
            subprocess.run(["bandit", "-q", path], cwd=root, capture_output=True, check=False)
            bandits.append(perf_counter() - start)
            await asyncio.sleep(2)  # the server collects its garbage
            start = perf_counter()
            added = f"def added_{number}(request):\n    return request.user\n\n\n"
            editor.type(path, re.sub(r"(?m)^(?=def |class |@)|\Z", added, text, count=1))
            await editor.diagnostics(path)
            ours.append(perf_counter() - start)
            await asyncio.sleep(2)
    print(f"{median(ours):.2f} s, {median(ours) / median(bandits):.1f} times bandit")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
