"""Who may call. It is settled before any of a request's body is read."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Depends, Request
from pydantic import BaseModel, Field
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from app.api.problems import problem_response, refusal
from app.api.service import Service
from workers.store.audit import Actor, actor
from workers.store.keys import Keyring, Role

PROBES = ("/healthz", "/readyz")
GUARDED = ("/v1/", "/metrics")
"""The dashboard's and the documentation's own files need no key."""


class Caller(BaseModel):
    role: Role
    key: str | None = Field(description="The key's id. Null on a server without keys.")
    name: str | None = Field(description="The key's name.")


OWNER = Caller(role="operator", key=None, name=None)


class Access:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] not in PROBES:
            service: Service = scope["app"].state.service
            try:
                snapshot = scope["snapshot"] = await service.snapshot()
                caller = scope["caller"] = _admit(scope, service, snapshot.keyring)
            except Exception as error:
                await problem_response(error)(scope, receive, send)
                return
            actor.set(Actor.local() if service.local else Actor(caller.key if caller else None))
            if caller and caller.key:
                bind_contextvars(key=caller.key, key_name=caller.name)
        await self.app(scope, receive, send)


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _require_operator(request: Request) -> None:
    if caller_of(request).role != "operator":
        raise refusal("forbidden", "This call needs an operator's key, and yours is an analyst's.")


OPERATORS = [Depends(_require_operator)]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _admit(scope: Scope, service: Service, keyring: Keyring) -> Caller | None:
    if service.local:
        return OWNER
    headers = Headers(scope=scope)
    if not keyring.required:
        _require_own_machine(scope, headers, service.home.settings.cors_origins)
        return OWNER
    if not scope["path"].startswith(GUARDED):
        return None
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    secret = secret.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
    if not secret:
        raise refusal("unauthenticated", "Send an API key, as `Authorization: Bearer KEY`.")
    if key := keyring.find(secret):
        return Caller(role=key.role, key=key.id, name=key.name)
    raise refusal("unauthenticated", "That API key is unknown or revoked. Ask for a new one.")


def _require_own_machine(scope: Scope, headers: Headers, origins: tuple[str, ...]) -> None:
    """Any page in a browser can send requests to loopback, under its own name or another."""
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not (is_loopback(name) and is_loopback((scope.get("client") or [""])[0])):
        raise refusal(
            "forbidden",
            "Without API keys this server answers only its own machine, as localhost. "
            "Make a key with `whatif keys create`.",
        )
    if origin is not None and origin not in (f"{scope['scheme']}://{host}", *origins):
        raise refusal(
            "forbidden", "Pages of that `Origin` may not call. Add it to WHATIF_CORS_ORIGINS."
        )
