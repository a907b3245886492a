from tests.docs import reference


def test_command_reference_is_what_the_code_says():
    is_current = reference.PAGE.read_text(encoding="utf-8") == reference.page()
    assert is_current, "docs/commands.md is stale; run `make commands`"
