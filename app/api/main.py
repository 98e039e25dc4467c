"""The application: routes inside the middleware that every request passes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from app.api.exchange.openapi import DESCRIPTION, complete_openapi
from app.api.middleware.access import Access
from app.api.middleware.limits import BodyLimit
from app.api.middleware.shares import Shares
from app.api.middleware.telemetry import Telemetry
from app.api.problems import handle_problems
from app.api.routes import (
    batches,
    briefs,
    datasets,
    decisions,
    jobs,
    models,
    scenarios,
    status,
    upkeep,
)
from app.api.service import running_service
from app.dashboard.mount import mount_dashboard
from workers.settings import RELEASE, Settings

EXPOSED_HEADERS = (
    "Content-Disposition",
    "Link",
    "Location",
    "Retry-After",
    "Whatif-Batch-Done",
    "Whatif-Batch-Status",
    "Whatif-Recomputed-As",
    "X-Request-Id",
)


def create_app(settings: Settings, *, local: bool = False) -> FastAPI:
    """A `local` app is for calls from inside this process, and must never be given a socket.

    It asks for no key, since its caller can open the home anyway, and starts workers on demand.
    """

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with running_service(settings, local) as app.state.service:
            yield

    app = FastAPIOffline(
        title="whatif",
        version=RELEASE,
        description=DESCRIPTION,
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
    )
    for routes in scenarios, briefs, status, jobs, batches, decisions, models, datasets, upkeep:
        app.include_router(routes.router)
    if not local:
        mount_dashboard(app)
    handle_problems(app)
    complete_openapi(app)

    # The last one added sees a request first.
    app.add_middleware(BodyLimit, upload_mb=settings.max_upload_mb)
    app.add_middleware(Shares)
    app.add_middleware(Access)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=EXPOSED_HEADERS,
        )
    app.add_middleware(Telemetry)
    return app
