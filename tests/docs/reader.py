"""A reader at a terminal. No line is given to a shell: the few programs and operators of the manual are played here."""

import re
import shutil
import subprocess

from tests.support.commands import pieces


class Reader:
    """The folder and the environment last from line to line. `stand_ins` replace a page's made-up values."""

    def __init__(self, world, stand_ins=None, *, sees_stderr=False):
        self.world = world
        self.stand_ins = stand_ins or {}
        self.sees_stderr = sees_stderr
        self.status = 0

    def type(self, line):
        """What the line prints."""
        text, self.status = "", 0
        for operator, (program, *arguments) in pieces(line):
            if operator == ">":
                self.world.write(program, text)
                text = ""
            else:
                piped = text if operator == "|" else None
                text = getattr(self, f"_{program}")(arguments, piped) or ""
        return text

    def _path(self, word):
        path = self.world.path("~/" if word == "~" else word).resolve()
        assert path.is_relative_to(self.world.home), word
        return path

    def _echo(self, arguments, _):
        return " ".join(arguments) + "\n"

    def _head(self, arguments, piped):
        return "".join(piped.splitlines(keepends=True)[: -int(arguments[0])])

    def _cat(self, arguments, _):
        return "".join(self._path(word).read_text() for word in arguments)

    def _mkdir(self, arguments, _):
        option, folder = arguments
        assert option == "-p"
        self._path(folder).mkdir(parents=True, exist_ok=True)

    def _rm(self, arguments, _):
        option, folder = arguments
        assert option == "-rf" and self._path(folder) != self.world.home
        shutil.rmtree(self._path(folder))

    def _cd(self, arguments, _):
        [folder] = arguments
        self.world.project = self._path(folder)

    def _export(self, arguments, _):
        [assignment] = arguments
        name, _, folder = assignment.partition("=")
        self.world.env[name] = str(self._path(folder))

    def _unset(self, arguments, _):
        [name] = arguments
        del self.world.env[name]

    def _git(self, arguments, _):
        return self.world.git(*arguments)

    def _wardkeep(self, arguments, piped):
        words = [self._path(word) if word.startswith("~/") else self.stand_ins.get(word, word) for word in arguments]
        stderr = subprocess.STDOUT if self.sees_stderr else subprocess.PIPE
        process = self.world.start(*words, text=True, stderr=stderr)
        if words[0] == "ui":  # It runs until it is ended.
            link = process.stdout.readline()
            assert link.startswith("http://127.0.0.1:")
            return link
        # The reader agrees to a change, and takes the defaults of `init`.
        out, err = process.communicate(piped or ("\n" * 3 if words[0] == "init" else "y\n"))
        self.status = process.returncode
        if not self.sees_stderr:
            assert self.status in (0, 1) and not re.search(r"(?m)^(wardkeep:|Traceback|.*Aborted)", err), out + err
        return out
