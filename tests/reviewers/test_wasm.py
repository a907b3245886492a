import json
import shutil

import pytest
import wasmtime

from tests.support.conversation import UNATTENDED, Conversation
from tests.support.programs import ROOT
from wardkeep.errors import InputError

MODULE = """(module {imports} (memory (export "memory") 1) (data (i32.const 0) {answer})
  (func (export "wardkeep_alloc") (param i32) (result i32) (i32.const 1024))
  (func (export "wardkeep_review") (param i32 i32) (result i64) {body} (i64.const {length})))"""


def install(world, answer="", body="", imports="", settings=""):
    text = MODULE.format(answer=json.dumps(answer), length=len(answer), body=body, imports=imports)
    world.policy(f"{UNATTENDED}wasm: [{{module: ../rules.wasm, {settings}}}]")
    world.path("~/rules.wasm").write_bytes(wasmtime.wat2wasm(text))


def test_example_refuses_a_release_and_ends_the_session_at_the_canary(world, proxy):
    world.policy("wasm: [{module: office_rules.wat}]")
    shutil.copy(ROOT / "examples" / "office_rules.wat", world.state)
    assert not proxy.call("get_length", text="x" * 200_000).refused
    assert "Releases go through CI." in proxy.call("publish_package").text
    assert "The canary was touched." in proxy.call("get_length", text="CANARY-7F3A").text
    proxy.process.wait()


def test_ended_session_stays_ended_and_others_go_on(world):
    install(world, '{"decision": "end", "reason": "Enough."}')
    assert world.submit("Bash", command="ls")["end"]
    world.policy("version: 1")
    world.kill_daemon()
    assert world.submit("Bash", command="ls")["rule"] == "session-ended"
    assert world.submit("Bash", "another chat", command="ls")["decision"] == "allow"


def test_module_can_flag_or_ask_and_never_loosen(world):
    chat = Conversation(world)
    install(world, '{"decision": "flag"}')
    assert chat.flags(chat.shell("ls")) == ["wasm-rules"]
    install(world, '{"decision": "ask"}')
    assert "needs the user's approval" in chat.shell("ls")["reason"]
    install(world, '{"decision": "allow"}')
    assert chat.call("Read", file_path=str(world.key))["rule"] == "credential-store"
    assert chat.call("Write", file_path="~/rules.wasm", content="")["rule"] == "guard"


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        ({"body": "(unreachable)"}, "unreachable"),
        ({"body": "(loop (br 0))", "settings": "fuel: 1000"}, "fuel"),
        (
            {
                "body": "(drop (memory.grow (i32.const 20))) (drop (i32.load (i32.const 70000)))",
                "settings": "memory: 1MiB",
            },
            "bounds",
        ),
        ({"body": "(return (i64.const -1))"}, "outside its memory"),
        ({"answer": '{"decision": "fine"}'}, "fine"),
    ],
)
def test_module_that_fails_refuses(world, module, cause):
    install(world, **module)
    verdict = world.shell("ls")
    assert (verdict.decision, verdict.rule) == ("deny", "wasm-rules")
    assert cause in verdict.reason


def test_module_that_wants_files_or_cannot_load_is_an_error(world):
    install(world, imports='(import "wasi_snapshot_preview1" "path_open" (func))')
    assert "imports wasi_snapshot_preview1.path_open" in world.run("policy", "check", status=2).stderr
    assert world.submit("Bash", command="ls")["decision"] == "deny"
    for content, problem in (("(module)", "does not export wardkeep_alloc"), ("junk", "not a WebAssembly module")):
        world.write("~/rules.wasm", content)
        with pytest.raises(InputError, match=problem):
            world.shell("ls")
