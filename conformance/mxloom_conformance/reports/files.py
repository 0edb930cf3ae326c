"""Reports as JSON, JUnit XML and one HTML page."""

from __future__ import annotations

import json
from pathlib import Path
from xml.etree import ElementTree

import jinja2

from mxloom_conformance.reports.summary import (
    Report,
    as_fields,
    context_groups,
    coverage_of,
    describe,
    headline,
    left_out,
    printable,
    status,
    verdict,
    where_it_ran,
)
from mxloom_conformance.results import Result


def as_json(report: Report) -> str:
    results = [
        {
            "target": result.target,
            "passed": result.passed,
            "not_run": result.not_run,
            "calls": result.calls,
            "contexts": context_groups(result),
            "emulated_gpus": result.emulated,
            "skipped": {check: sorted(lacked) for check, lacked in result.skipped.items()},
            "known_failures": [as_fields(each) for each in result.known_failures],
            "seconds": round(result.seconds, 1),
            "rules": {
                rule: {"status": status(result, rule), "exercised": result.exercised[rule]}
                for rule in report.rules
            },
            "coverage": {
                kind: {"reached": reached, "of": total}
                for kind, (reached, total) in result.reached.items()
            },
            "unreached": result.unreached,
            "waived": result.waived,
            "differences": [{"rule": rule, "example": name} for rule, name in result.differences],
            "failures": [as_fields(failure) for failure in result.failures],
        }
        for result in report.results
    ]
    document = {
        "profile": report.profile,
        "seed": report.seed,
        "context": report.context,
        "results": results,
    }
    return json.dumps(document, indent=2) + "\n"


def as_junit(report: Report) -> str:
    root = ElementTree.Element("testsuites", name="mxloom conform")
    root.extend([_test_suite(report, result) for result in report.results])
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, "unicode")


def _test_suite(report: Report, result: Result) -> ElementTree.Element:
    suite = ElementTree.Element("testsuite", name=result.target, time=f"{result.seconds:.1f}")

    def case(name: str) -> ElementTree.Element:
        return ElementTree.SubElement(suite, "testcase", classname=result.target, name=name)

    # A failure can belong to no rule, so the run as a whole is a case too.
    cases = {name: case(name) for name in ("the run", *report.rules)}
    if result.contexts:
        said = [verdict(result, report.rules), *where_it_ran(result)]
        ElementTree.SubElement(cases["the run"], "system-out").text = "\n".join(said)
    if result.not_run:
        ElementTree.SubElement(cases["the run"], "error", message=printable(result.not_run))
    for failure in result.failures:
        for name in failure.rules or ("the run",):
            element = ElementTree.SubElement(cases[name], "failure", message=headline(failure))
            element.text = describe(failure, report.rules)
            if failure.reproduction and failure.reproduction.program:
                element.text += f"\n\n{failure.reproduction.program}"
    for rule in report.rules:
        if (word := status(result, rule)) not in ("passed", "failed"):
            ElementTree.SubElement(cases[rule], "skipped", message=word)
    suite.set("tests", str(len(cases)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase[{tag}]"))))
    return suite


def as_html(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html.jinja")
    helpers = (status, verdict, headline, describe, coverage_of, left_out, where_it_ran)
    return printable(page.render(report=report, **{each.__name__: each for each in helpers}))
