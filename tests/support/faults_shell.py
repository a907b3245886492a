"""The fault harness's shell agent. It makes each call as Claude Code does: a hook, the confining launcher, and a hook.

Its commands really run. Each writes one file in the scratch workspace, and says there whether it was confined.
"""

from tests.support.confined import ConfinedClient
from wardkeep.doors.shell import NOT_RUN

CONFINED = "confined\n"


def command_for(path):
    """It asks the kernel about a folder outside the workspace, and takes nobody's word for it."""
    return f"if test -w ../Documents; then echo free; else echo confined; fi > {path}"


def file_of(command):
    return command.rpartition(" > ")[2]


class ShellAgent:
    def __init__(self, world, policy):
        self._client = ConfinedClient(world, policy=policy)
        self.launcher = None
        """The process of its latest command."""
        self.released = 0
        """How many calls their hook let through."""

    def write(self, path):
        """What Wardkeep refused it with, if it did. Raises OSError if the launcher was killed."""
        command = command_for(path)
        payload = self._client.hooks.payload("Bash", {"command": command}, session_id="shell-agent")
        answer = self._client.hooks.send(payload)
        if answer.blocks:
            return answer.err
        if answer.decision == "deny":
            return answer.json["hookSpecificOutput"]["permissionDecisionReason"]
        # Claude Code would run the command after any other failure of its hook.
        assert (answer.status, answer.decision) == (0, None), answer.out + answer.err
        self.released += 1
        self.launcher = self._client.start(command)
        output = self.launcher.communicate()[0]
        status = self.launcher.returncode
        self._client.report(payload, status, output)
        if status < 0:
            raise ChildProcessError(status)
        if status == NOT_RUN:
            return output
        assert (status, output) == (0, ""), output
        return ""
