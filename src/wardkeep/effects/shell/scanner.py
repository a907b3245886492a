"""Lifts words, assignments and redirections out of shell text, leaving a skeleton such as `if %0 %1; then %2; fi`.

tree-sitter-bash reads that skeleton well. Inside words and heredocs it misreads some text without any error, so it
is never shown them. Token rules follow POSIX, Shell Command Language, 2.3, with bash's additions.
"""

import re
from contextlib import suppress

from wardkeep.effects.shell.grammar import parse
from wardkeep.effects.shell.syntax import (
    DECLARERS,
    MAX_PIPELINE,
    MAX_TOKENS,
    Assignment,
    Node,
    Pattern,
    Redirect,
    Text,
    Token,
    TooMuchError,
    Word,
)
from wardkeep.effects.shell.words import Heredoc, WordReader

_BLANK = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_OPERATOR = re.compile(r";;&|;;|;&|&&|\|\||\|&|&[!|]|[;&|()\n]")
# In zsh, a `!` or `|` after it says to write whether or not the file is there.
_REDIRECT = re.compile(
    r"(\d{0,4}|\{\w+\})(<<<|<<-|<<|&>>|&>|>>|>&|<&|<>|>(?!\()|<(?!\())(?:(?<=[>&])(?:\||!(?=[ \t])))?"
)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^\]\s$`]*\])?(\+?)=", re.ASCII)
_PORTABLE = re.compile(r" +-p\b")
_TEST_OPERATORS = re.compile(r"[ \t\n&|()<>;]*")

_OPENERS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "{", "!"})
_CLOSERS = frozenset({"fi", "done", "esac", "}", ")"})
_HEADS = frozenset({"for", "select", "case", "function"})
_NESTING = frozenset({"if", "while", "until", "for", "select", "case", "{", "("})
_ENDINGS = _CLOSERS | {";", "\n", "&", ";;"}
_SEMICOLONS = re.compile(r"[ \t;]*")
_DO = re.compile(r"\s*do\s")
_SPELLINGS = {"|&": "|", "&!": "&", "&|": "&", ";&": ";;", ";;&": ";;", "select": "for"}


def with_quotes(text: str, pattern: re.Pattern[str]) -> str:
    """`text`, with single quotes around each match that the shell would otherwise expand."""
    scanner = Scanner(text)
    with suppress(TooMuchError, RecursionError):
        scanner.script()
    bare = {start + found.start() for start, plain in scanner.bare.items() for found in pattern.finditer(plain)}
    return pattern.sub(lambda found: f"'{found[0]}'" if found.start() in bare else found[0], text)


def _plain_text(word: Word) -> str:
    """Empty unless the word is nothing but unquoted text, as a keyword is."""
    match word:
        case (Text(text, quoted=False),):
            return text
    return ""


class _Skeleton:
    """One level of commands, and where in a command the next token stands."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.tokens: list[Token] = []
        self.at_start = True
        """Only here is `if` a keyword."""
        self.takes_assignments = True
        self.after_compound = False
        self.open_parentheses = 0
        self.open_cases = 0
        self.pipes = 0
        self.depth = 0
        self.short_loops: list[int] = []
        """The depth of each open `for name (words) command`, which zsh ends with no `done`."""

    def mark(self, piece: str) -> None:
        """Add a keyword or an operator."""
        if piece in _ENDINGS:
            self.end_short_loops()
        if piece in _NESTING:
            self.depth += 1
        elif piece in _CLOSERS:
            self.depth -= 1
        self.pieces.append(_SPELLINGS.get(piece, piece))
        self.at_start = piece not in _HEADS and piece != "in"
        self.takes_assignments = self.at_start
        self.after_compound = piece in _CLOSERS
        if piece == "case":
            self.open_cases += 1
        elif piece == "esac":
            self.open_cases -= 1
        elif piece in (";", "&&", "||", "\n"):
            self.pipes = 0
        elif piece.startswith("|"):
            self.pipes += 1
        if self.pipes >= MAX_PIPELINE:
            raise TooMuchError(f"a pipeline of more than {MAX_PIPELINE} commands")

    def end_short_loops(self) -> None:
        while self.short_loops and self.short_loops[-1] == self.depth:
            self.short_loops.pop()
            self.depth -= 1
            self.pieces += [";", "done"]

    def parsed(self) -> Node:
        self.end_short_loops()
        return parse(self.pieces, self.tokens)

    def add(self, token: Token) -> None:
        if self.after_compound and isinstance(token, Redirect):
            # The grammar gives a trailing redirection to the whole list before it. As a stage, it binds rightly.
            self.pieces += ["|", "_"]
        self.pieces.append(f"%{len(self.tokens)}")
        self.tokens.append(token)
        self.at_start = self.after_compound = False
        if self.follows("function", 2):
            self.at_start = True

    def follows(self, piece: str, distance: int = 1) -> bool:
        return len(self.pieces) >= distance and self.pieces[-distance] == piece


class Scanner(WordReader):
    def _commands(self, *, inside: bool) -> Node:
        skeleton = _Skeleton()
        while self._take(_BLANK) is not None and self._at < len(self._text):
            self._count += 1
            if self._count > MAX_TOKENS:
                raise TooMuchError(f"more than {MAX_TOKENS:,} words")
            if redirect := _REDIRECT.match(self._text, self._at):
                self._add_redirect(redirect, skeleton)
            elif pattern := self._arithmetic_command(skeleton):
                self._add_arithmetic(skeleton, pattern)
            elif operator := self._take(_OPERATOR):
                if operator == ")" and inside and not (skeleton.open_parentheses or skeleton.open_cases):
                    return skeleton.parsed()
                self._operator(operator, skeleton)
            else:
                self._token(skeleton)
        if inside:
            self._broken = True
        return skeleton.parsed()

    def _operator(self, operator: str, skeleton: _Skeleton) -> None:
        if operator == "(" and skeleton.follows("for", 2):
            self._short_loop(skeleton)
            return
        if operator == "(":
            skeleton.open_parentheses += 1
        elif operator == ")" and skeleton.open_parentheses:
            skeleton.open_parentheses -= 1
        elif operator == "\n":
            self._read_heredocs()
            if skeleton.at_start and not skeleton.after_compound:
                return  # Blank lines mean nothing, and some that bash accepts trip the grammar.
            if skeleton.pipes and not skeleton.at_start:
                operator = ";"  # The grammar runs a long pipeline on into the next line.
        elif operator == ";" and skeleton.follows("&"):
            return  # zsh allows it.
        skeleton.mark(operator)

    def _short_loop(self, skeleton: _Skeleton) -> None:
        """Spell zsh's `for name (words) command` as bash would."""
        skeleton.mark("in")
        for word in self._words_in_parentheses():
            skeleton.add(word)
        self._take(_SEMICOLONS)
        skeleton.mark(";")
        if not _DO.match(self._text, self._at):
            skeleton.mark("do")
            skeleton.short_loops.append(skeleton.depth)

    def _token(self, skeleton: _Skeleton) -> None:
        if skeleton.takes_assignments and (assignment := _ASSIGNMENT.match(self._text, self._at)):
            self._at = assignment.end()
            skeleton.add(self._assignment(assignment))
            return
        word = self._word()
        plain = _plain_text(word)
        # These two only lead a command. With other options than -p, `time` is the program of that name.
        if skeleton.at_start and plain in ("time", "coproc") and (self._take(_PORTABLE) or not self._sees(" -")):
            return
        if plain == "}" and skeleton.short_loops and not skeleton.at_start:
            skeleton.mark(";")  # zsh needs none before it.
        if self._is_keyword(plain, skeleton):
            if plain == "do" and skeleton.follows("for", 2):
                skeleton.mark(";")  # The grammar wants one in `for name do`.
            skeleton.mark(plain)
        elif skeleton.follows("for") and plain.isidentifier():
            skeleton.pieces.append(f"v{len(skeleton.tokens)}")
            skeleton.tokens.append(word)
        elif skeleton.at_start and plain == "[[":
            self._add_words(skeleton, (Text("test"),), *self._test_words())
        else:
            declares = plain in DECLARERS or (skeleton.takes_assignments and plain.startswith("-"))
            skeleton.add(word)
            skeleton.takes_assignments &= declares

    def _is_keyword(self, plain: str, skeleton: _Skeleton) -> bool:
        if plain == "in":
            return skeleton.follows("for", 2) or skeleton.follows("case", 2)
        if plain == "do" and skeleton.follows("for", 2):
            return True
        return skeleton.at_start and (plain in _OPENERS or plain in _CLOSERS or plain in _HEADS)

    def _add_words(self, skeleton: _Skeleton, *words: Word) -> None:
        for word in words:
            skeleton.add(word)
        # A keyword may follow `]]` or `))` with no semicolon.
        if re.match(r"[ \t]+(then|do)\b", self._text[self._at : self._at + 12]):
            skeleton.mark(";")

    def _test_words(self) -> list[Word]:
        words: list[Word] = []
        while self._take(_TEST_OPERATORS) is not None and self._at < len(self._text):
            if self._text.endswith(("<(", ">("), 0, self._at):
                self._at -= 2  # It opens a substitution, which is part of the next word.
            if (word := self._word()) == (Text("]]", quoted=False),):
                return words
            words.append(word)
        self._broken = True
        return words

    def _arithmetic_command(self, skeleton: _Skeleton) -> Pattern | None:
        if self._sees("((") and (skeleton.at_start or skeleton.follows("for")):
            return self._arithmetic(len("(("))
        return None

    def _add_arithmetic(self, skeleton: _Skeleton, pattern: Pattern) -> None:
        """As a loop over one value, or as a test: only the commands inside it matter."""
        if skeleton.follows("for"):
            skeleton.pieces += [f"v{len(skeleton.tokens)}", "in"]
            skeleton.tokens.append((Text("_"),))
            self._add_words(skeleton, (pattern,))
        else:
            self._add_words(skeleton, (Text("test"),), (pattern,))

    def _assignment(self, match: re.Match[str]) -> Assignment:
        name, appends = match[1], bool(match[3] or match[2])
        if not self._sees("("):
            return Assignment(name, (self._word(),), appends, is_array=bool(match[2]))
        self._at += 1
        return Assignment(name, self._words_in_parentheses(), appends, is_array=True)

    def _words_in_parentheses(self) -> tuple[Word, ...]:
        """From after the opening one to after the closing one."""
        values = []
        while self._take(_BLANK) is not None and not self._sees(")"):
            if self._sees("\n"):
                self._at += 1
            elif word := self._word():
                values.append(word)
            else:
                self._broken = True
                break
        self._at += 1
        return tuple(values)

    def _add_redirect(self, found: re.Match[str], skeleton: _Skeleton) -> None:
        self._at = found.end()
        follows_compound = skeleton.after_compound
        redirect = self._redirect(found[2], found[1])
        skeleton.add(redirect)
        if not found[0].endswith("!") or follows_compound:
            return
        # Either shell may run the line. Bash writes to a file named "!", and takes this word as part of the command.
        if skeleton.takes_assignments:
            self._broken = True  # The two would run different programs.
        skeleton.add(redirect.target)

    def _redirect(self, operator: str, descriptor: str) -> Redirect:
        self._take(_BLANK)
        start = self._at
        redirect = Redirect(operator, descriptor, self._word())
        if not redirect.target:
            self._broken = True
        if operator in ("<<", "<<-"):
            written = self._text[start : self._at]
            delimiter = re.sub(r"""["']|\\(.)""", r"\1", written)
            self._heredocs.append(Heredoc(redirect, delimiter, expands=delimiter == written))
            redirect.target = ()
        return redirect

    def _read_heredocs(self) -> None:
        pending, self._heredocs = self._heredocs, []
        for heredoc in pending:
            body = self._heredoc_body(heredoc)
            if heredoc.expands:
                inner = self._inner(body)
                heredoc.redirect.target = tuple(inner._double_quoted(in_heredoc=True))
                self._broken = self._broken or inner._broken
            else:
                heredoc.redirect.target = (Text(body),)

    def _heredoc_body(self, heredoc: Heredoc) -> str:
        strips_tabs = heredoc.redirect.operator == "<<-"
        indent = r"\t*" if strips_tabs else ""
        # Inside a substitution, bash also accepts the closing parenthesis on the delimiter's line.
        ending = r"(?:\n|\Z|(?=\)))" if self._nesting else r"(?:\n|\Z)"
        last_line = re.compile(f"^{indent}{re.escape(heredoc.delimiter)}{ending}", re.MULTILINE)
        if found := last_line.search(self._text, self._at):
            body = self._text[self._at : found.start()]
            self._at = found.end()
        else:
            body = self._text[self._at :]
            self._at = len(self._text)
        return re.sub(r"(?m)^\t+", "", body) if strips_tabs else body
