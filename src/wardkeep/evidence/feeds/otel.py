"""OpenTelemetry log records, over OTLP/HTTP.

The SDK's exporter is not used: it reads its settings from the environment, and drops a batch after a few retries.
"""

import re
import socket
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

import httpx

import wardkeep
from wardkeep.errors import InputError, UnavailableError, missing_extra
from wardkeep.evidence.feeds.notices import Notice
from wardkeep.evidence.feeds.syslog import tls_context
from wardkeep.home import Home
from wardkeep.http_client import HTTP_ERRORS, client_for
from wardkeep.machine.disk import DISK
from wardkeep.policy.settings.evidence import OtelFeed

try:
    from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
except ImportError as error:
    raise missing_extra("otel") from error

_SEVERITIES = {"info": 9, "notice": 10, "warning": 13}
_TIMEOUT_SECONDS = 15
# Loading certificates takes longer than sending a batch.
_trust = cache(tls_context)


def send(home: Home, feed: OtelFeed, notices: Sequence[Notice]) -> None:
    about = {"service.name": "wardkeep", "service.version": wardkeep.__version__, "host.name": socket.gethostname()}
    scope = {"scope": {"name": "wardkeep"}, "log_records": [_record(notice) for notice in notices]}
    logs: Any = {"resource": {"attributes": _attributes(about)}, "scope_logs": [scope]}
    try:
        with client_for(httpx.Client, feed.to, _trust(feed.ca), timeout=_TIMEOUT_SECONDS) as client:
            response = client.post(
                feed.to.rstrip("/").removesuffix("/v1/logs") + "/v1/logs",
                content=ExportLogsServiceRequest(resource_logs=[logs]).SerializeToString(),
                headers=_headers(home, feed) | {"Content-Type": "application/x-protobuf"},
            )
    except HTTP_ERRORS as error:
        raise UnavailableError(str(error) or type(error).__name__) from error
    if not response.is_success:
        raise UnavailableError(f"the collector answered with status {response.status_code}")


def _record(notice: Notice) -> dict[str, Any]:
    fields = dict(notice.fields)
    return {
        "time_unix_nano": round(datetime.fromisoformat(fields.pop("time")).timestamp() * 1000) * 10**6,
        "event_name": f"wardkeep.{fields['kind']}",
        "severity_number": _SEVERITIES[notice.severity],
        "severity_text": notice.severity,
        "body": _value(notice.summary),
        "attributes": _attributes({f"wardkeep.{name}": value for name, value in fields.items()}),
    }


def _attributes(fields: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": name, "value": _value(value)} for name, value in fields.items()]


def _value(value: object) -> dict[str, Any]:
    if isinstance(value, list):
        return {"array_value": {"values": [_value(item) for item in value]}}
    return {{bool: "bool_value", int: "int_value", str: "string_value"}[type(value)]: value}


def _headers(home: Home, feed: OtelFeed) -> dict[str, str]:
    """No message here may quote the file, which holds a token."""
    if not feed.headers:
        return {}
    if (text := DISK.text_of(path := home.file("keys", feed.headers))) is None:
        raise InputError(f"{path}: cannot read it; write one `Name: value` a line there")
    headers = {}
    for number, line in enumerate(map(str.strip, text.rstrip("\x1a").splitlines()), start=1):
        if match := re.fullmatch(r"([\w-]+)\s*[:=]\s*([ -~]+)", line, re.ASCII):
            headers[match[1]] = match[2]
        elif line and not line.startswith("#"):
            raise InputError(f"{path}:{number}: not a header; write it as `Name: value`")
    return headers
