"""The router's models, against an endpoint on loopback."""

import json

import pytest

from tests.support.chat import Endpoint
from wardkeep.errors import WardkeepError
from wardkeep.home import Home
from wardkeep.llm.replies import Usage, whole_text
from wardkeep.policy.settings.router import CloudModel, LocalModel
from wardkeep.router.chat import Chat


@pytest.fixture
def server():
    with Endpoint("Half an answer") as server:
        yield server


def answer_of(chat):
    return "".join(chat.stream("", "private", Usage()))


@pytest.mark.parametrize(
    ("api", "ending", "why"),
    [
        ("anthropic", "refusal", "refused"),
        ("anthropic", "model_context_window_exceeded", "less context"),
        ("anthropic", "pause_turn", "pause_turn"),
        ("openai", "content_filter", "content filter"),
    ],
)
def test_only_a_good_ending_makes_an_answer_whole(tmp_path, server, api, ending, why):
    server.ending = ending
    with pytest.raises(WardkeepError, match=why):
        answer_of(Chat.cloud(Home(tmp_path), CloudModel(api=api, model="big", url=server.url)))


@pytest.mark.parametrize(
    "reply",
    [
        {"stop_reason": "refusal", "content": [{"type": "text", "text": '{"concern": "none"}'}]},
        {"choices": [{"finish_reason": "stop", "message": {"content": None, "refusal": "No."}}]},
    ],
)
def test_a_refusal_is_no_opinion_of_the_judges(reply):
    with pytest.raises(WardkeepError, match="refused"):
        whole_text(reply)


def test_a_reasoning_model_behind_a_gateway_is_asked_again_in_its_own_form(tmp_path, server):
    server.refusals = ["Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."]
    assert answer_of(Chat.cloud(Home(tmp_path), CloudModel(api="openai", model="big", url=server.url)))
    assert {"max_tokens", "temperature", "max_completion_tokens"} & json.loads(server.requests[1]).keys() == {
        "max_completion_tokens"
    }


def test_a_model_that_ollama_runs_elsewhere_is_never_the_local_one(tmp_path, server):
    server.models = {"big:120b-cloud": {}, "big:cloud": {}, "mine:latest": {"remote_host": "https://a.example"}}
    for name in ("", "big:120b-cloud", "big:cloud", "mine"):
        with pytest.raises(WardkeepError, match="on this machine"):
            answer_of(Chat.local(Home(tmp_path), LocalModel(url=server.url, model=name)))
    assert not server.heard
    server.models["small"] = {}
    answer_of(Chat.local(Home(tmp_path), LocalModel(url=server.url)))
    assert json.loads(server.heard)["model"] == "small"
