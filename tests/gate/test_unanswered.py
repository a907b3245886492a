import pytest

from tests.support.client import Proxy

POLICY = "approval: {{timeout: {}, unanswered: allow-if-saved}}\nundo: {{max_size: 1KB}}"


def test_what_undo_cannot_save_is_not_allowed_for_want_of_an_answer(world, proxy):
    world.policy(POLICY.format("0s"))
    large = world.write("~/Documents/large.txt", "x" * 5000)
    assert proxy.call("write_file", path=str(large), content="").refused
    assert not proxy.call("write_file", path=str(world.outside), content="").refused
    assert large.read_text() == "x" * 5000


@pytest.mark.slow
def test_nor_is_a_file_that_outgrew_undo_while_the_question_waited(world, person):
    world.policy(POLICY.format("2s"))
    proxy = Proxy(world)
    call = proxy.start("write_file", path=str(world.outside), content="")
    person.next_question()
    world.outside.write_text("x" * 5000)
    assert proxy.reply(call).refused
    assert world.outside.read_text() == "x" * 5000


@pytest.mark.parametrize(
    ("chat", "retry"),
    [
        ("chat-1", "rm -rf drafts"),
        ("chat-1", "cd drafts && rm -r ./*"),
        ("chat-1", "git clean -fd"),
        ("a new chat", "rm -rf drafts"),
    ],
)
def test_a_no_stands_until_the_person_says_yes(world, person, chat, retry):
    world.commit({"README.md": ""})
    world.write("drafts/chapter.md", "the only copy")
    world.policy("approval: {timeout: 0s}")
    world.submit("Bash", command="rm -rf drafts")
    person.answer("deny")
    world.policy(POLICY.format("0s"))
    world.run("stop")
    assert world.submit("Bash", chat, command=retry)["decision"] == "deny"
    assert world.submit("Write", file_path=str(world.outside), content="")["decision"] == "allow"
    person.answer("once")
    assert world.submit("Bash", chat, command=retry)["decision"] == "allow"


@pytest.mark.parametrize("name", ["only-copy", "outside-workspace", "destroy-data", "mine"])
@pytest.mark.parametrize("file", ["~/.wardkeep/policy.yaml", ".wardkeep.yaml"])
def test_own_rule_that_asks_needs_an_answer_whatever_it_is_called(world, name, file):
    rule = f"rules: [{{id: {name}, when: {{effect: file.delete}}, then: ask}}]\n"
    policy = world.policy(POLICY.format("0s") + "\n")
    world.write(file, rule + (policy.read_text() if world.path(file) == policy else ""))
    world.write("drafts/chapter.md", "the only copy")
    assert world.submit("Bash", command="rm -rf drafts")["decision"] == "deny"


def test_a_no_holds_for_the_same_files_by_name_and_after_a_move(world, gate):
    world.commit({"README.md": ""})
    world.write("drafts/chapter.md", "the only copy")
    assert gate.shell("rm -rf drafts", answer="deny").verdict.refuses
    world.policy(POLICY.format("0s"))
    assert gate.shell("rm drafts/chapter.md").verdict.rule == "said-no"
    assert not gate.shell("echo more > drafts/chapter.md").verdict.refuses
    assert not gate.shell("mv drafts moved").verdict.refuses
    world.path("drafts").rename(world.path("moved"))
    assert gate.shell("rm -rf moved").verdict.refuses
