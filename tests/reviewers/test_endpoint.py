import pytest

from wardkeep.home import Home
from wardkeep.llm.endpoint import Endpoint


@pytest.mark.parametrize(
    ("api", "given", "path"),
    [
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/v1/", "/v1/messages"),
        ("anthropic", "/anthropic", "/anthropic/v1/messages"),
        ("openai", "/", "/v1/chat/completions"),
        ("openai", "/openai/deployments/big?api-version=1", "/openai/deployments/big/chat/completions?api-version=1"),
        ("openai", "/v1beta/openai", "/v1beta/openai/chat/completions"),
    ],
)
def test_an_address_means_what_it_does_to_the_providers_own_clients(tmp_path, api, given, path):
    assert Endpoint.of(Home(tmp_path), api, f"https://a.example{given}", None).chat_url == f"https://a.example{path}"


@pytest.mark.parametrize(
    ("url", "limits"),
    [
        (None, {"max_completion_tokens": 9}),
        ("https://eu.api.openai.com/v1", {"max_completion_tokens": 9}),
        ("https://acme.openai.azure.com", {"max_completion_tokens": 9}),
        ("http://127.0.0.1:11434/v1", {"max_tokens": 9, "temperature": 0}),
    ],
)
def test_every_server_gets_a_limit_in_the_form_that_it_takes(tmp_path, url, limits):
    request = Endpoint.of(Home(tmp_path), "openai", url, None).request("m", "", "", 9)
    assert {name: value for name, value in request.items() if name not in ("model", "messages")} == limits


def test_azure_gets_its_own_path_and_header(tmp_path):
    endpoint = Endpoint.of(Home(tmp_path), "openai", "https://acme.openai.azure.com/", None)._replace(key="made-up")
    assert endpoint.chat_url == "https://acme.openai.azure.com/openai/v1/chat/completions"
    assert endpoint.headers == {"api-key": "made-up"}


def test_anthropic_is_asked_for_a_format_and_not_forced_to_a_tool(tmp_path):
    request = Endpoint.of(Home(tmp_path), "anthropic", None, None).request("m", "", "", 9, {"type": "object"})
    assert request["output_config"] == {"format": {"type": "json_schema", "schema": {"type": "object"}}}
    assert "tool_choice" not in request
