"""A pytest plugin that records which handler each request of a FastAPI project's tests reaches.

In the project's own environment, with this folder on PYTHONPATH, run `pytest -p record_routes`. It
writes `routes.tsv` at the root of the repository: the sender's path and line, then the handler's path
and name. The sender is the innermost frame of the project around the request.
"""

from __future__ import annotations

import importlib
import inspect
import traceback
from pathlib import Path
from typing import Any

ROOT = next(it for it in (Path.cwd(), *Path.cwd().parents) if (it / ".git").exists())
TestClient = importlib.import_module("starlette.testclient").TestClient
send = TestClient.request
rows: set[str] = set()


def request(client: Any, *args: Any, **options: Any) -> Any:
    frames = [it for it in traceback.extract_stack()[:-1] if Path(it.filename).is_relative_to(ROOT)]
    app = client._transport.app

    async def recording_app(scope: dict[str, Any], *channels: Any) -> None:
        try:
            await app(scope, *channels)
        finally:
            code = getattr(inspect.unwrap(scope["endpoint"]), "__code__", None) if "endpoint" in scope else None
            if code and frames and Path(code.co_filename).is_relative_to(ROOT):
                sender, handler = (Path(it).relative_to(ROOT) for it in (frames[-1].filename, code.co_filename))
                rows.add(f"{sender}\t{frames[-1].lineno}\t{handler}\t{code.co_name}\n")

    client._transport.app = recording_app
    try:
        return send(client, *args, **options)
    finally:
        client._transport.app = app


def pytest_sessionfinish() -> None:
    (ROOT / "routes.tsv").write_text("".join(sorted(rows)))


TestClient.request = request
