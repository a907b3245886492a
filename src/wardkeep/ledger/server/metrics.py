"""The fleet as Prometheus reads it. Every replica gives the same numbers, since they all come from the database."""

from collections.abc import Iterator, Mapping
from itertools import islice

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from wardkeep.ledger.server import counts, fleet
from wardkeep.ledger.server.counts import Tally
from wardkeep.ledger.server.database import Transaction
from wardkeep.ledger.server.fleet import Member, Spread

MEDIA_TYPE = CONTENT_TYPE_LATEST
MAX_RULES = 1000
"""The names come from devices, and each makes a series."""


class _Collected:
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics


def exposition(sql: Transaction) -> bytes:
    members = fleet.members(sql)
    incidents = sql.value("SELECT count(*) FROM incidents")
    metrics = [
        *_of_fleet(members),
        *_of_devices(members),
        _by_rule("wardkeep_rule_calls", "Calls that each rule of the team's stopped.", counts.tallies(sql, "rule")),
        *_of_policies(fleet.spread(sql, members)),
        CounterMetricFamily("wardkeep_incidents", "Forks, replays and broken events.", incidents),
    ]
    text: bytes = generate_latest(_Collected(metrics))
    return text


def _of_fleet(members: list[Member]) -> Iterator[Metric]:
    healthy = [member for member in members if not member.problems]
    yield GaugeMetricFamily("wardkeep_devices", "Devices that are not retired.", len(members))
    yield GaugeMetricFamily("wardkeep_devices_healthy", "Devices with no problem.", len(healthy))
    problems = GaugeMetricFamily("wardkeep_devices_with_problem", "Devices with each problem.", labels=["problem"])
    for code, count in fleet.problem_counts(members).items():
        problems.add_metric([code], count)
    yield problems


def _of_devices(members: list[Member]) -> Iterator[Metric]:
    names = ["device", "label"]
    problems = GaugeMetricFamily("wardkeep_device_problem", "A device has a problem.", labels=[*names, "problem"])
    calls = CounterMetricFamily("wardkeep_device_calls", "Calls stopped on each device.", labels=[*names, "decision"])
    for member in members:
        for code in member.problems:
            problems.add_metric([member.id, member.label, code], 1)
        calls.add_metric([member.id, member.label, "deny"], member.refused)
        calls.add_metric([member.id, member.label, "ask"], member.asked)
    yield problems
    yield calls


def _of_policies(spread: Spread) -> Iterator[Metric]:
    yield GaugeMetricFamily("wardkeep_policy_devices", "Devices that run the newest policy.", spread.up_to_date)
    yield GaugeMetricFamily("wardkeep_trial_devices", "Devices that observe the policy on trial.", spread.observing)
    yield _by_rule("wardkeep_trial_calls", "Calls that the policy on trial would have stopped.", spread.trial_by_rule)


def _by_rule(name: str, meaning: str, tallies: Mapping[str, Tally]) -> Metric:
    metric = CounterMetricFamily(name, meaning, labels=["rule", "decision"])
    for rule, tally in islice(tallies.items(), MAX_RULES):
        if rule:
            metric.add_metric([rule, "deny"], tally.refused)
            metric.add_metric([rule, "ask"], tally.asked)
    return metric
