"""What `init` wrote is not a finding."""

import json

from tests.support.confined import confine


def test_confinements_own_setting_is_no_finding_but_another_prefix_is(world):
    def rules():
        report = json.loads(world.run("scan", "--format", "json").stdout)
        return [finding["rule"] for finding in report["findings"]]

    settings = world.write("~/.claude/settings.json", "{}")
    confine(world, "claude-code")
    assert rules() == []
    settings.write_text(settings.read_text().replace(".wardkeep/launcher/shell", "other/launcher/shell"))
    assert rules() == ["risky-setting"]
