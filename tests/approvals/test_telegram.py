"""A real proxy and daemon ask through a Bot API on loopback."""

import re
import time

import pytest

from tests.support.asking import left_to_client
from tests.support.telegram import OWNER, STRANGER, TOKEN, BotApi, RefusalError
from tests.support.world import eventually


@pytest.fixture
def api():
    with BotApi() as api:
        yield api


@pytest.fixture
def phone(api, world):
    api.pair(world)
    return api


def problem(world):
    return world.request("status")["telegram"]["problem"]


@pytest.mark.slow
def test_pairing_takes_the_code_from_a_private_chat_and_keeps_the_token_with_the_keys(world, api, proxy):
    pairing = world.start("telegram", "pair", "--api", api.url, text=True)
    pairing.stdin.write(f"\ufeff {TOKEN}\r\n")
    pairing.stdin.flush()
    code = re.search(r"start=(\w+)", pairing.stderr.readline())[1]
    api.say("/start", STRANGER)
    api.say("/start AAAAAAAAAA", STRANGER)
    api.say(code, STRANGER, chat="group")
    api.say(f"/start {code}")
    api.say(f"/start {code}", STRANGER)
    assert "Paired with @owner" in pairing.communicate()[0]

    call = proxy.start("frobnicate")
    api.press("Allow Once")
    assert not proxy.reply(call).refused
    assert world.log()[0]["approver"] == "telegram"
    assert {message["to"] for message in api.messages.values()} == {OWNER}

    key = world.state / "keys/telegram.json"
    assert [file for file in world.home.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()] == [key]
    assert key.stat().st_mode & 0o777 == 0o600
    assert TOKEN not in world.run("status", "--json").stdout
    assert proxy.call("read_file", path=str(key)).refused

    world.run("telegram", "unpair")
    eventually(lambda: left_to_client(world))
    assert not key.exists()


@pytest.mark.parametrize(
    ("token", "url", "status", "advice"),
    [
        ("hello", None, 2, "not a bot's token"),
        (TOKEN + "x", None, 1, "get a new one from @BotFather"),
        (TOKEN, "http://bots.example.com", 2, "would expose the token"),
        (TOKEN, None, 1, "this bot has a webhook"),
    ],
)
def test_pairing_that_cannot_work_says_why(world, api, token, url, status, advice):
    api.refusals["getUpdates"] = [RefusalError(409, "Conflict: can't use getUpdates method while webhook is active")]
    said = world.run("telegram", "pair", "--api", url or api.url, stdin=token, status=status).stderr
    assert advice in said
    assert TOKEN not in said
    assert not (world.state / "keys/telegram.json").exists()


def test_only_the_paired_user_can_answer_and_only_once(phone, proxy):
    call = proxy.start("frobnicate")
    message = phone.question()
    assert list(message["buttons"]) == ["Allow Once", "Allow Session", "Deny"]
    phone.press("Allow Once", message, STRANGER)
    phone.press("Allow Once", {"buttons": {"Allow Once": message["buttons"]["Deny"].replace("deny", "always")}})
    phone.press("Deny", message)
    phone.press("Allow Once", message)
    assert "The user said no" in proxy.reply(call).text
    eventually(lambda: len(phone.toasts) == 3 and not phone.asking())
    assert phone.toasts[1:] == ["Denied.", "That question is no longer open."]


def test_message_masks_secrets_shows_markup_as_text_and_fits(phone, proxy, person):
    secret = "ghp_" + "a1B2" * 9
    proxy.start("<a>x</a>", note=f"<b>&\u202e {secret}", filler="😀" * 9000, last="the end")
    text = phone.question()["text"]
    assert "files/<a>x</a>" in text
    assert "<b>&\\u{202e} [masked]" in text
    assert "the end" in text
    person.answer("deny")
    eventually(lambda: not phone.asking())
    assert phone.messages[max(phone.messages)]["text"].endswith("Denied on terminal.")


@pytest.mark.slow
def test_burst_is_one_message_whose_answer_covers_only_what_it_listed(world, api, proxy, person):
    calls = [proxy.start("frobnicate", n=n, filler="😀" * 2000) for n in range(12)]
    eventually(lambda: len(person.open_questions()) == 12)
    api.pair(world)
    message = api.question()
    assert "asks about 12 calls" in message["text"]
    assert all(f'"n":{n},' in message["text"] for n in range(12))
    proxy.start("frobnicate", n="later")
    eventually(lambda: len(person.open_questions()) == 13)
    api.press("Allow Once", message)
    assert not any(proxy.reply(call).refused for call in calls)
    assert [question.arguments for question in person.open_questions()] == [{"n": "later"}]


def test_late_press_after_a_restart_lets_the_retry_through(world, phone, proxy):
    world.policy("approval: {timeout: 0s}")
    assert proxy.call("frobnicate").refused
    message = phone.question()
    eventually(lambda: b'"message":%d' % message["id"] in (world.state / "state.db-wal").read_bytes())
    world.run("stop")
    assert proxy.call("frobnicate").refused
    eventually(lambda: phone.requests.count("getUpdates") >= 4)
    phone.press("Allow Session", message)
    assert "try the call again" in eventually(lambda: phone.toasts)[0]
    assert not proxy.call("frobnicate").refused
    assert len(phone.messages) == 1


@pytest.mark.slow
def test_waits_as_long_as_a_429_says_and_outlasts_an_outage(phone, proxy):
    phone.refusals["sendMessage"] = [
        RefusalError(429, "Too Many Requests: retry after 1", retry_after=1),
        RefusalError(502, "Bad Gateway"),
    ]
    began, call = time.monotonic(), proxy.start("frobnicate")
    eventually(lambda: phone.requests.count("sendMessage") >= 2)
    assert time.monotonic() - began >= 1
    phone.press("Allow Once")
    assert not proxy.reply(call).refused


def test_rival_poller_is_named_and_breaks_no_other_channel(world, phone, proxy, person):
    phone.refusals["getUpdates"] = [RefusalError(409, "Conflict: terminated by other getUpdates request")] * 50
    phone.get_updates()
    assert "second bot" in eventually(lambda: problem(world))
    assert "OpenClaw" in world.run("status").stdout
    assert left_to_client(world)
    call = proxy.start("frobnicate")
    person.answer("once")
    assert not proxy.reply(call).refused
    assert TOKEN not in (world.state / "daemon.log").read_text()


def test_policy_switches_it_off(world, phone):
    assert not left_to_client(world)
    world.policy("channels: {telegram: false}")
    eventually(lambda: left_to_client(world))
