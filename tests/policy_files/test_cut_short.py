import pytest

WHOLE = (
    "rules:\n  - {when: {tool: get_a}, then: deny}\n  # Payroll is private.\n  - {when: {tool: get_b}, then: deny}\n"
)


def test_policy_that_breaks_off_within_a_line_keeps_every_rule(world, gate):
    world.policy(WHOLE)
    assert gate.judge(gate.call("get_b")).verdict.decision == "deny"
    within_lines = [size for size in range(len(WHOLE)) if "\n" not in WHOLE[max(0, size - 1) : size + 1]]
    for size in within_lines:
        (world.state / "policy.yaml").write_text(WHOLE[:size])
        assert gate.judge(gate.call("get_b")).verdict.decision == "deny", WHOLE[:size]


@pytest.mark.parametrize("ending", ["\n", ""])
def test_person_may_remove_the_last_rule(world, gate, ending):
    world.policy(WHOLE)
    gate.judge(gate.call("get_b"))
    world.policy("\n".join(WHOLE.splitlines()[:2]) + ending)
    assert gate.judge(gate.call("get_b")).verdict.decision == "allow"
