"""Reports as JUnit XML, for CI systems."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from promisecheck.model.result import Report
from promisecheck.reports.terminal import harmless, plain_problem


def as_junit(reports: Iterable[Report]) -> bytes:
    root = Element("testsuites", name="promisecheck")
    for report in reports:
        _add_suite(root, report)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"  # type: ignore[no-any-return]


def _add_suite(root: Element, report: Report) -> None:
    target = harmless(report.target)
    suite = SubElement(root, "testsuite", name=target)
    for result in report.rules:
        case = SubElement(suite, "testcase", classname=target, name=harmless(result.id))
        if result.is_problem:
            failure = SubElement(case, "failure", message=harmless(result.change or result.claim))
            failure.text = plain_problem(result)
        elif result.status != "pass":
            reason = f"{result.status}: {result.reason or 'in the baseline'}"
            SubElement(case, "skipped", message=harmless(reason))
    for error in ["The run was interrupted."] * report.partial + report.errors:
        case = SubElement(suite, "testcase", classname=target, name="the run is whole")
        SubElement(case, "error", message=harmless(error))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
