"""One JSON object a line on standard error, with the ids of the request and job in hand."""

import logging
import sys

import structlog
from structlog.typing import FilteringBoundLogger, Processor

log: FilteringBoundLogger = structlog.get_logger()


def configure_logs(level: str) -> None:
    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    render = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*steps, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda: _Lines(),
        cache_logger_on_first_use=True,
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=render, foreign_pre_chain=steps)
    )
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)


class _Lines:
    """Writes to standard error. A log on a full disk must not stop the work that it describes."""

    def write(self, line: str) -> None:
        try:
            sys.stderr.write(line + "\n")
        except OSError:
            return

    debug = info = warning = error = write
