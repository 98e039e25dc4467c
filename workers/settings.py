"""Every setting, each read from an environment variable that starts with `WHATIF_`."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

RELEASE = version("whatif")
MEGABYTE = 2**20


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WHATIF_", env_ignore_empty=True, frozen=True)

    home: Path = Field(Path("~/.whatif"), description="The folder that holds all state.")
    redis_url: str | None = Field(None, repr=False, description="Set it to use Celery workers.")
    database_url: str | None = Field(None, repr=False, description="Set it to use PostgreSQL.")
    cors_origins: Annotated[tuple[str, ...], NoDecode] = Field(
        (), description="Other sites whose pages may call the API, separated by commas."
    )
    rollout_processes: int = Field(
        min(4, os.cpu_count() or 1), ge=1, description="Of the embedded mode."
    )
    warm_models: int = Field(4, ge=0, le=4, description="The newest champions that are kept warm.")
    lease_seconds: float = Field(10, gt=0, description="A worker silent for longer loses its job.")
    sweep_seconds: float = Field(2, gt=0, description="How often lost work is looked for.")
    max_crashes: int = Field(3, ge=1, description="A job fails when it has lost so many workers.")
    max_queued_jobs: int = Field(1000, ge=1, description="Of one key, in each queue.")
    max_queued_scenarios: int = Field(500_000, ge=1, description="In one key's batches.")
    max_upload_mb: int = Field(1024, ge=1)
    cache_mb: int = Field(128, ge=1, description="Of the answers that an API process keeps.")
    disk_cache_mb: int = Field(512, ge=1, description="Of the numbers behind answers' tables.")
    require_gpu: bool = Field(False, description="A worker that cannot use one does not start.")
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split(cls, given: Any) -> Any:
        if isinstance(given, str):
            return [origin.strip().rstrip("/") for origin in given.split(",") if origin.strip()]
        return given

    def environment(self) -> dict[str, str]:
        """The variables that give another process these same settings."""
        values = self.model_dump() | {"cors_origins": ",".join(self.cors_origins)}
        return {f"WHATIF_{n.upper()}": "" if v is None else str(v) for n, v in values.items()}
