"""Run by test_apps.py, under gunicorn and uvicorn: a refund that one worker pauses, and another may answer and make."""

import asyncio
import json
import os
from urllib.parse import parse_qsl

import wardkeep


class PausedError(Exception):
    pass


def pause(question):
    raise PausedError(question.ticket)


@wardkeep.guard(effect="money.spend", amount="cents", on_ask=pause, on_refusal=str)
def refund(cents):
    return "refunded"


# Under `gunicorn --preload`, this opens a line to the daemon before the workers are forked.
wardkeep.guard(effect="nothing", name="warm_up")(lambda: None)()


def serve(query):
    given = dict(parse_qsl(query))
    with wardkeep.session(given["customer"]):
        if "ticket" in given:
            wardkeep.answer(given["ticket"], "once", by="maria")
        try:
            said = refund(4200)
        except PausedError as paused:
            said = paused.args[0]
    return json.dumps({"worker": os.getpid(), "said": said}).encode()


def wsgi(environ, start_response):
    body = serve(environ["QUERY_STRING"])
    start_response("200 OK", [])
    return [body]


async def asgi(scope, receive, send):
    body = await asyncio.to_thread(serve, scope["query_string"].decode())
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": body})
