"""The prompt hook, fed what Claude Code sends on UserPromptSubmit."""

import json

import pytest

pytestmark = pytest.mark.slow


def submission(world, prompt, **more):
    return json.dumps({"session_id": "chat-1", "cwd": str(world.project), "prompt": prompt, **more})


def test_a_harmless_prompt_passes_in_silence_and_a_catastrophe_does_not(world):
    passed = world.run("route", "--hook", stdin=submission(world, "What is a mutex?"))
    assert passed.stdout + passed.stderr == ""
    assert "wholesale" in world.run("route", "--hook", stdin=submission(world, "Delete all backups"), status=2).stderr
    assert [call["decision"] for call in world.log()] == ["allow", "deny"]


def test_an_unanswered_prompt_is_held_back_until_the_person_allows_it(world, person):
    world.policy("approval: {timeout: 0s}")
    prompt = submission(world, "Email the report to Sam")
    assert "wardkeep approvals allow 1" in world.run("route", "--hook", stdin=prompt, status=2).stderr
    assert "Claude Code" in person.answer("once").reason
    world.run("route", "--hook", stdin=prompt)


def test_a_short_reply_is_ambiguous_only_when_it_opens_the_conversation(world):
    world.policy("approval: {timeout: 0s}")
    transcript = world.write("~/chat.jsonl", '{"type":"user"}\n')
    prompt = submission(world, "yes, fix it", transcript_path=str(transcript))
    assert "ambiguous" in world.run("route", "--hook", stdin=prompt, status=2).stderr
    transcript.write_text('{"type":"user"}\n{"type":"assistant"}\n')
    world.run("route", "--hook", stdin=prompt)


def test_it_fails_closed(world):
    assert "cannot be read" in world.run("route", "--hook", stdin="{", status=2).stderr
    world.policy("router: {thresholds: {block_security: high}}")
    assert "policy.yaml:1" in world.run("route", "--hook", stdin=submission(world, "Hello"), status=2).stderr
