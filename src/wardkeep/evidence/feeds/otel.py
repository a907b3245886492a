"""OpenTelemetry log records, over OTLP/HTTP.

The SDK's exporter is not used: it reads its settings from the environment, and drops a batch after a few retries.
"""

import re
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx

import wardkeep
from wardkeep.errors import InputError, UnavailableError, missing_extra
from wardkeep.evidence.feeds.delivery import Rejection, RetryLaterError
from wardkeep.evidence.feeds.notices import Notice
from wardkeep.evidence.feeds.syslog import tls_context
from wardkeep.home import Home
from wardkeep.http_client import HTTP_ERRORS, client_for
from wardkeep.machine.disk import DISK
from wardkeep.policy.settings.evidence import OtelFeed
from wardkeep.privacy.secrets import mask
from wardkeep.record.events import seconds_of
from wardkeep.visible import shortened, visible

try:
    from google.protobuf import json_format  # type: ignore[import-untyped]
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import (
        ExportLogsServiceRequest,
        ExportLogsServiceResponse,
    )
except ImportError as error:
    raise missing_extra("otel") from error

_SEVERITIES = {"info": 9, "notice": 10, "warning": 13}
_VALUE_FIELDS = {bool: "bool_value", int: "int_value", str: "string_value"}
_TIMEOUT_SECONDS = 15
_LONGEST_WAIT_SECONDS = 3600
# These are about the events. Any other failure is about the collector or its settings, and can be mended.
_NEVER_TAKEN = (httpx.codes.BAD_REQUEST, httpx.codes.REQUEST_ENTITY_TOO_LARGE)
_MAX_SEARCHES = 40
"""A collector may answer 400 to everything. Past this many in one batch, a refused part is not halved again."""
# Loading certificates takes longer than sending a batch.
_trust = cache(tls_context)


def send(home: Home, feed: OtelFeed, notices: Sequence[Notice]) -> Rejection | None:
    url = feed.to.rstrip("/").removesuffix("/v1/logs") + "/v1/logs"
    headers = _headers(home, feed) | {"Content-Type": "application/x-protobuf"}
    try:
        with client_for(httpx.Client, feed.to, _trust(feed.ca), timeout=_TIMEOUT_SECONDS) as client:
            rejections = list(_deliver(notices, lambda body: client.post(url, content=body, headers=headers)))
    except HTTP_ERRORS as error:
        raise UnavailableError(str(error) or type(error).__name__) from error
    return Rejection(sum(one.events for one in rejections), rejections[-1].why) if rejections else None


def _deliver(notices: Sequence[Notice], post: Callable[[bytes], httpx.Response]) -> Iterator[Rejection]:
    """A batch that can never be taken is sent in halves, so that one bad event does not cost the others."""
    batches = [notices]
    searches_left = _MAX_SEARCHES
    while batches:
        batch = batches.pop()
        response = post(_request(batch))
        status = response.status_code
        why = f"the collector answered with status {status}"
        if response.is_success:
            yield from _partly_rejected(response)
            continue
        if status not in _NEVER_TAKEN:
            raise RetryLaterError(why, _retry_after(response))
        if status == httpx.codes.BAD_REQUEST:
            searches_left -= 1
        if len(batch) == 1 or searches_left < 0:
            yield Rejection(len(batch), why)
        else:
            middle = len(batch) // 2
            batches += [batch[middle:], batch[:middle]]  # The last in the list is sent first.


def _request(notices: Sequence[Notice]) -> bytes:
    about = {"service.name": "wardkeep", "service.version": wardkeep.__version__, "host.name": socket.gethostname()}
    scope = {"scope": {"name": "wardkeep"}, "log_records": [_record(notice) for notice in notices]}
    logs: Any = {"resource": {"attributes": _attributes(about)}, "scope_logs": [scope]}
    return bytes(ExportLogsServiceRequest(resource_logs=[logs]).SerializeToString())


def _partly_rejected(response: httpx.Response) -> Iterator[Rejection]:
    """The protocol forbids sending those again. With none rejected, a message is a warning."""
    try:
        if "json" in response.headers.get("content-type", ""):
            answer = json_format.Parse(response.content, ExportLogsServiceResponse(), ignore_unknown_fields=True)
        else:
            answer = ExportLogsServiceResponse.FromString(response.content)
    except (DecodeError, json_format.ParseError, ValueError):
        return  # Some collectors answer with a plain "OK".
    partial = answer.partial_success
    if partial.rejected_log_records > 0 or partial.error_message:
        said = shortened(visible(mask(partial.error_message)), 200) or "no reason"
        yield Rejection(max(0, partial.rejected_log_records), f"the collector said: {said}")


def _retry_after(response: httpx.Response) -> float:
    """The header holds seconds or a date."""
    given = response.headers.get("retry-after", "").strip()
    try:
        seconds = int(given) if given.isdecimal() else parsedate_to_datetime(given).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    return max(0, min(seconds, _LONGEST_WAIT_SECONDS))


def _record(notice: Notice) -> dict[str, Any]:
    fields = dict(notice.fields)
    return {
        "time_unix_nano": round(seconds_of(fields.pop("time")) * 1000) * 10**6,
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
    return {_VALUE_FIELDS[type(value)]: value}


def _headers(home: Home, feed: OtelFeed) -> dict[str, str]:
    """No message here may quote the file, which holds a token."""
    if not feed.headers:
        return {}
    path = home.file("keys", feed.headers)
    text = DISK.text_of(path)
    if text is None:
        raise InputError(f"{path}: cannot read it; write one `Name: value` a line there")
    headers = {}
    for number, line in enumerate(map(str.strip, text.rstrip("\x1a").splitlines()), start=1):
        if match := re.fullmatch(r"([\w-]+)\s*[:=]\s*([ -~]+)", line, re.ASCII):
            headers[match[1]] = match[2]
        elif line and not line.startswith("#"):
            raise InputError(f"{path}:{number}: not a header; write it as `Name: value`")
    return headers
