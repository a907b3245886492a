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
        ("openai", "/v1beta/openai", "/v1beta/openai/chat/completions"),
    ],
)
def test_an_address_means_what_it_does_to_the_providers_own_clients(tmp_path, api, given, path):
    assert Endpoint.of(Home(tmp_path), api, f"https://a.example{given}", None).chat_url == f"https://a.example{path}"
