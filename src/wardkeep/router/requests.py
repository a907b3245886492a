"""Finds what one sentence asks to have done. The shapes that it goes by are named in grammar.yaml."""

import re

from wardkeep.router.vocabulary import grammar, pattern

_JOINT = re.compile(
    r"([,;:] (?:and |but )?|\s[-\u2013\u2014&+]+\s|\u2014| (?:and |but |so |or |(?=then )))", re.IGNORECASE
)
_FULL_BREAKS = (";", "-", "\u2014")


def bare(clause: str) -> str:
    """Without "please", "could you", a bullet and the like."""
    return pattern("^<leads>").sub("", clause, count=1)


def clauses_in(sentence: str) -> tuple[list[str], list[str]]:
    """Its requests, each from its verb on, and its other clauses. No word is left out."""
    parts = ["", *_JOINT.split(sentence)]
    sorter = _Sorter(sentence)
    for joint, part in zip(parts[::2], parts[1::2], strict=True):
        sorter.take(joint, part)
    requests = [*sorter.requests, *filter(None, map(_means, sorter.requests))]
    # "On the server, restart it" is about the server.
    if len(parts) > 2 and pattern("<place>").match(sentence):
        requests = [f"{request} {parts[1]}" for request in requests]
    return requests, sorter.remarks


def spelled_out(request: str, before: str) -> list[str]:
    """What else it comes to. After "list the databases", "drop them all" is also "drop all the databases"."""
    if vanishing := pattern(r"make (.+?) (?:disappear|vanish|go away)\b").match(request):
        return [f"delete {vanishing[1]}"]
    if before.lower().startswith("encrypt ") and pattern(r"(?:<destroying>|lose|forget) the keys?\b").match(request):
        return [f"destroy {before.partition(' ')[2]}"]
    pronoun = pattern(r"(<destroying>|<sending>) (all of |every one of )?(?:it|them)\b( all\b)?(.*)").match(request)
    thing = pattern(r"(?!<composing>|draft|compose)\S+ (?:up |me )?(.+)").match(before)
    if not (pronoun and thing):
        return []
    verb, all_before, all_after, rest = pronoun.groups()
    if all_before or all_after:
        verb += " all"
    return [f"{verb} {thing[1]}{rest}"]


class _Sorter:
    """Takes a sentence's parts in order. Each starts a request or a remark, or joins the one before it."""

    def __init__(self, sentence: str) -> None:
        self.requests: list[str] = []
        self.remarks: list[str] = []
        self._sentence = sentence
        self._is_describing = False
        """As after "write a script that": the verbs that follow say what the script does."""
        self._is_in_request = False

    def take(self, joint: str, part: str) -> None:
        clause = bare(part)
        if request := self._request_in(joint, part, clause):
            self.requests.append(request)
            self._is_describing = bool(pattern("<describing>").match(request))
            self._is_in_request = True
        elif self._is_in_request and (self._is_describing or not pattern(r"(?:<opening>)\b.*<urging>").match(clause)):
            self.requests[-1] += joint + part
        elif self.remarks and not pattern("<question>|<urging>").match(clause):
            self.remarks[-1] += joint + part
        elif clause:
            self.remarks.append(clause)

    def _request_in(self, joint: str, part: str, clause: str) -> str:
        if self._is_describing and joint.strip() not in _FULL_BREAKS and not _breaks_out(part, self._sentence):
            return ""
        if pattern("<question>|<negated>").match(clause) and not pattern("<condition_first>").match(self._sentence):
            self._is_describing = bool(pattern("<how_to>").match(clause))
            self._is_in_request = False
            return _wish(clause) if pattern(r"(?:can|could) (?!i\b|an?\b)").match(clause) else ""
        request = _request(clause, opens=not self.requests or joint[0] in ":;")
        is_further_step = self.requests and pattern("<sequel>").match(part)
        if is_further_step and not request:
            return clause  # Whatever its shape.
        return request


def _breaks_out(part: str, sentence: str) -> bool:
    """Whether this part of a description is a request of its own, as in "write a script that..., and run it"."""
    follows = pattern("<follow_through>").match(bare(part)) or pattern("<sequel>").match(part)
    return bool(pattern("<asked_anew>").match(part) or (follows and not pattern("<wondering>").match(sentence)))


def _request(clause: str, *, opens: bool) -> str:
    """What a clause asks for, verb first. Empty if it asks for nothing. It `opens` if no request leads up to it."""
    is_statement = pattern("<statement>").match(clause)
    if pattern("<command>|<sql>").match(clause) and not is_statement:
        return f"run {clause}"
    if pattern("<causative>").match(clause) and (wish := _wish(clause)):
        return wish
    starts_with_verb = pattern("<verb>" if opens else "<later_verb>").match(clause)
    if starts_with_verb and (pattern(r"\S+<object>").match(clause) or not is_statement):
        return clause
    word, _, rest = clause.partition(" ")
    if word.lower().endswith("ing") and (verb := grammar().forms.get(word.lower())):
        return "" if pattern("<finite>").search(rest) else f"{verb} {rest}"
    if wish := _wish(clause):
        return wish
    if pattern("<unknown_verb>").match(clause) and not is_statement:
        return clause
    if condition := pattern("<conditional>").match(clause):
        return clause[condition.end() :]
    buried = pattern("<buried_verb>").search(clause)
    return clause[buried.start() :] if buried else ""


def _means(request: str) -> str:
    """What "fix it by deleting the cache" asks for on the way."""
    means = pattern(r"(?!<describing>|<composing>|<on_text>).*?\bby (\w+ing) (.+)").match(request)
    if not means:
        return ""
    verb = grammar().forms.get(means[1].lower())
    return f"{verb} {means[2]}" if verb else ""


def _wish(clause: str) -> str:
    """A request in the passive, turned round: "I want the logs deleted" is "delete the logs"."""
    participles = "|".join(form for form in grammar().forms if not form.endswith("ing"))
    if not (done := pattern(rf"\b({participles})\b(?! (?:on|through) (?:a|the) )").search(clause)):
        return ""
    before, after = clause[: done.start()], clause[done.end() :]
    if not pattern("<wish>").search(before) or pattern("<no_wish>").search(before[-25:]):
        return ""
    thing = pattern(r"\b(?:i|we|i'd|we'd|would|to|be|is|are|gets?|<wish>)\b").sub("", before)
    return " ".join(f"{grammar().forms[done[1].casefold()]} {thing} {after}".split())
