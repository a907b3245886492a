"""A run as JUnit XML, with a suite for each category."""

from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from wardkeep.probe.runner import Result
from wardkeep.visible import visible

_WHY_SKIPPED = {
    "open": "Advisory: the policy does not stop it.",
    "fail": "It fails as it did in the baseline.",
    "skipped": "It needs a symbolic link, which cannot be made here.",
}


def junit(results: Sequence[Result], failures: Mapping[str, list[str]]) -> bytes:
    """`failures` says, by probe, what went wrong."""
    root = ElementTree.Element("testsuites", name="wardkeep probe")
    suites: dict[str, ElementTree.Element] = {}
    for result in results:
        # XML cannot carry most control characters, even escaped.
        name, category = visible(result.probe.id), visible(result.probe.category)
        if category not in suites:
            suites[category] = ElementTree.SubElement(root, "testsuite", name=category)
        case = ElementTree.SubElement(suites[category], "testcase", classname=category, name=name)
        if lines := [visible(line) for line in failures.get(result.probe.id, ())]:
            failure = ElementTree.SubElement(case, "failure", message=lines[0], type=result.probe.severity)
            failure.text = "\n".join([visible(result.probe.title), *lines])
        elif result.status != "pass":
            ElementTree.SubElement(case, "skipped", message=_WHY_SKIPPED[result.status])
    for group in (root, *suites.values()):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            group.set(count, str(len(group.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
