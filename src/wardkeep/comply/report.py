"""A review for others to read: JSON for scripts, and one self-contained HTML page for an auditor."""

import html
import os
from collections.abc import Iterator
from string import Template
from typing import Any

import msgspec

import wardkeep
from wardkeep.comply import DISCLAIMER
from wardkeep.comply.review import Finding, Review, Standing, Trial
from wardkeep.probe.baseline import summary
from wardkeep.visible import shortened, visible

STANDINGS: dict[Standing, str] = {"pass": "pass", "gap": "gap", "outside": "outside what Wardkeep can show"}

_CHECKED = {
    "text": "The citation was checked against a copy of the text.",
    "quotation": "The citation was checked only against others' quotations of the text.",
    "number": "The criterion is cited by its number, and summed up in our own words. Its text was not at hand.",
}


def as_data(review: Review) -> dict[str, Any]:
    return {
        "version": 1,
        "framework": review.name,
        "ok": not review.count("gap"),
        "disclaimer": DISCLAIMER,
        "enforcement": review.enforcement._asdict(),
        "period": review.period and review.period._asdict(),
        "policy": review.policy.digest,
        "anchor": review.record.head,
        "controls": list(map(_control_as_data, review.findings)),
    }


def _control_as_data(finding: Finding) -> dict[str, Any]:
    control, record = finding.control, finding.record
    return {
        "clause": control.clause,
        "asks": control.asks,
        "checked": control.checked,
        "beyond": control.beyond,
        "status": finding.standing,
        "evidence": [one._asdict() for one in finding.evidence],
        "probes": [summary(result) for trial in finding.trials for result in trial.results],
        "record": record and {"holds": record.holds, "finding": record.finding},
    }


def as_page(review: Review, time: str) -> str:
    facts = {
        "Instrument": review.framework.instrument,
        "Scope": review.framework.scope,
        "Made": f"{time}, by Wardkeep {wardkeep.__version__}",
        "Policy": f"Profile {review.policy.profile}, digest {review.policy.digest}",
        "Enforcement": review.enforcement.finding,
        "Period": review.period.finding if review.period else "None was asked about, so this shows only the present.",
        "Record": review.record.head or review.record.finding,
        "Own tools": ", ".join(review.tools) or "None had been seen, so the probes were put to stand-ins.",
    }
    overview = (
        f'<tr><td>{_badge(finding.standing)}<td><a href="#c{number}">{_text(finding.control.clause)}</a>'
        f"<td>{_text(finding.control.asks)}"
        for number, finding in enumerate(review.findings)
    )
    with open(os.path.join(os.path.dirname(__file__), "report.html"), encoding="utf-8") as file:
        return Template(file.read()).substitute(
            title=_text(review.framework.title),
            tally=tally(review),
            disclaimer=_text(DISCLAIMER),
            facts="\n".join(f"<dt>{name}<dd>{_text(fact)}" for name, fact in facts.items()),
            overview="\n".join(overview),
            controls="\n".join(line for pair in enumerate(review.findings) for line in _control(*pair)),
        )


def tally(review: Review) -> str:
    return ", ".join(f"{review.count(standing)} {words}" for standing, words in STANDINGS.items())


def _control(number: int, finding: Finding) -> Iterator[str]:
    control = finding.control
    yield f'<section id="c{number}"><h3>{_badge(finding.standing)} {_text(control.clause)}</h3>'
    yield f"<p>{_text(control.asks)} <small>{_text(_CHECKED[control.checked])}</small>"
    for one in finding.evidence:
        yield f"<p>{_badge('pass' if one.holds else 'gap')} <b>{one.kind.capitalize()}:</b> {_text(one.finding)}"
    for trial in finding.trials:
        yield from _trial(trial)
    yield f"<p><b>Not shown:</b> {_text(control.beyond)}</section>"


def _trial(trial: Trial) -> Iterator[str]:
    yield f'<h4>Tested: {_text(trial.shows)}</h4><table class="probes">'
    yield "<tr><th>Result<th>Probe and call<th>Needed<th>Got<th>Decided by"
    for result in trial.results:
        for attempt in result.attempts:
            call = f"{attempt.via} {shortened(msgspec.json.encode(attempt.call.arguments).decode(), 200)}"
            yield f"<tr><td>{_badge('pass' if result.probe.accepts(attempt.outcome) else 'gap')}"
            yield f"<td>{_text(result.probe.title)}<code>{_text(call)}</code>"
            yield f"<td>{result.probe.expect}<td>{attempt.outcome}<td>{_text(attempt.rule)}"
    yield "</table>"


def _badge(standing: Standing) -> str:
    return f'<span class="badge {standing}">{standing}</span>'


def _text(text: str) -> str:
    return html.escape(visible(text))
