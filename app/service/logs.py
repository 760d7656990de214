"""One JSON object a line, on standard error, with every secret of the settings masked."""

import logging
import re
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import structlog
from pydantic import BaseModel, SecretStr

from app.config.settings import Settings

# Masking a shorter one would garble ordinary words, and so give it away.
_SHORTEST_SECRET = 6


def mask_secrets(settings: Settings, text: str) -> str:
    secrets = sorted(
        (item for item in _secrets(settings) if len(item) >= _SHORTEST_SECRET), key=len, reverse=True
    )
    return re.sub("|".join(map(re.escape, secrets)), "***", text) if secrets else text


def set_up_logging(settings: Settings, level: int = logging.INFO) -> None:
    shared: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
    ]
    rendering: list[Any] = [
        structlog.stdlib.ProcessorFormatter.remove_processors_meta,
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(ensure_ascii=False),
        lambda _logger, _name, line: mask_secrets(settings, line),
    ]
    structlog.configure(
        [*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(foreign_pre_chain=shared, processors=rendering))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for package in ("app", "workers"):
        logging.getLogger(package).setLevel(level)


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        secret = value.get_secret_value()
        yield urlsplit(secret).password or secret if "://" in secret else secret
    elif isinstance(value, BaseModel | dict):
        for item in dict(value).values():
            yield from _secrets(item)
