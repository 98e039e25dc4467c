"""The limits on a request's size, refused from its header where it has one."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import Refusal, problem_response, refusal
from workers.settings import MEGABYTE

QUESTION_MB = 4
BATCH_MB = 64


class BodyLimit:
    """Starlette has such a limit too, but its refusal is plain text that states no limit."""

    def __init__(self, app: ASGIApp, upload_mb: int) -> None:
        self.app = app
        self._upload_mb = upload_mb

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        megabytes, received = self._megabytes(scope), 0
        if int(Headers(scope=scope).get("content-length", 0)) > megabytes * MEGABYTE:
            await problem_response(_too_large(megabytes))(scope, receive, send)
            return

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > megabytes * MEGABYTE:
                raise _too_large(megabytes)
            return message

        await self.app(scope, receive_counted, send)

    def _megabytes(self, scope: Scope) -> int:
        if scope["method"] == "POST" and scope["path"].startswith(("/v1/datasets", "/v1/models")):
            return self._upload_mb
        return BATCH_MB if scope["path"] == "/v1/batches" else QUESTION_MB


def _too_large(megabytes: int) -> Refusal:
    return refusal(
        "too_large", f"The body is over this call's limit of {megabytes:,} MiB. Split it."
    )
