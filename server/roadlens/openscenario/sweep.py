"""Checking a scenario under the combinations of a variation file, and naming the value to blame."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path

from roadlens.openscenario.nodes import Node
from roadlens.openscenario.reading import RULES, Reading, scenario_findings
from roadlens.openscenario.report import Report
from roadlens.openscenario.rules.declarations import parameter_constraint
from roadlens.openscenario.rules.variations import VARIATION_BREAKS, VARIATION_DOUBTFUL, VARIATION_SAMPLED
from roadlens.openscenario.scenario import build_scenario
from roadlens.openscenario.variations import Variations
from roadlens.source.findings import Finding, Severity
from roadlens.source.progress import Progress
from roadlens.source.rules import Check
from roadlens.source.text import Span
from roadlens.source.wording import listed

MAX_COMBINATIONS = 2000
_MOST_VALUES_OF_ONE = 200
_CHECKS = [rule for rule in RULES if isinstance(rule, Check) and rule.severity is not Severity.HINT]

_Indices = tuple[int, ...]
_Place = tuple[str, Path | None, Span]


def sweep(reading: Reading, progress: Progress) -> list[Finding]:
    """What `Reading.findings`, which knows one combination, does not say already."""
    scenario, variation = reading.scenario, reading.variation
    if scenario is None or variation is None or variation.link is None:
        return []
    variations, link = variation.variations, variation.link

    def findings_with(indices: _Indices | None) -> list[Finding]:
        values = None if indices is None else variations.assignments(indices)
        return scenario_findings(
            build_scenario(scenario.file, scenario.files, Report(reading.file), link, values), _CHECKS
        )

    tried, failures = _chosen(variations), dict[_Place, dict[_Indices, Finding]]()
    for done, indices in enumerate(tried):
        progress(done / len(tried), f"combination {done + 1} of {len(tried)}")
        for finding in findings_with(indices):
            if finding.severity in (Severity.ERROR, Severity.WARNING):
                failures.setdefault(_place(finding), {}).setdefault(indices, finding)
    known = {_place(finding) for finding in reading.findings}
    if failures:
        known |= {
            _place(finding) for finding in findings_with(None) if finding.severity is not Severity.ERROR
        }
    found = [
        f
        for place, cases in failures.items()
        if place not in known
        for f in _blamed(variations, tried, cases, link)
    ]
    if len(tried) < variations.count:
        message = (
            f"{len(tried):,} of {variations.count:,} combinations were checked: "
            "single values and the extremes"
        )
        found.append(VARIATION_SAMPLED.finding(link.span("filepath"), message))
    return found


def _place(finding: Finding) -> _Place:
    """Where a finding shows in the scenario, which is the same for every combination."""
    if not finding.related:
        return finding.rule, None, finding.span
    return finding.rule, finding.related[0].document.path, finding.related[0].span


def _chosen(variations: Variations) -> list[_Indices]:
    counts = [axis.count for axis in variations.axes]
    if variations.count <= MAX_COMBINATIONS:
        return list(product(*map(range, counts)))
    first = (0,) * len(counts)
    singles = (
        (*first[:axis], index, *first[axis + 1 :])
        for axis, count in enumerate(counts)
        for index in _spread(count)
    )
    extremes = product(*(sorted({0, count - 1}) for count in counts))
    last = tuple(count - 1 for count in counts)
    candidates = chain([first, last], islice(singles, MAX_COMBINATIONS), islice(extremes, MAX_COMBINATIONS))
    return list(dict.fromkeys(candidates))[:MAX_COMBINATIONS]


def _spread(count: int) -> Sequence[int]:
    if count <= _MOST_VALUES_OF_ONE:
        return range(count)
    return [step * (count - 1) // (_MOST_VALUES_OF_ONE - 1) for step in range(_MOST_VALUES_OF_ONE)]


def _blamed(
    variations: Variations, tried: list[_Indices], cases: dict[_Indices, Finding], link: Node
) -> Iterator[Finding]:
    """One finding for each value that always fails. For the rest, on the value that fails most often."""
    uses = Counter(value for indices in tried for value in enumerate(indices))
    fails = Counter(value for indices in cases for value in enumerate(indices))
    example = next(iter(cases.values()))
    sifted = example.rule == parameter_constraint.name and len(cases) < len(tried)
    rule = VARIATION_BREAKS if example.severity is Severity.ERROR and not sifted else VARIATION_DOUBTFUL
    if len(cases) == len(tried):
        yield rule.finding(example.span, f"with these values, {example.message}", related=example.related)
        return
    by_span: dict[Span, list[tuple[_Indices, list[str]]]] = {}
    for indices in cases:
        axis, index = max(enumerate(indices), key=lambda value: (fails[value] / uses[value], uses[value]))
        alone = fails[axis, index] == uses[axis, index]
        values = variations.spelled(indices, axis if alone else None)
        nodes = list(variations.axes[axis].values(index).values())
        site = next((node for node in nodes if node.span("value") == cases[indices].span), None)
        span = site.span("value") if site else _span_of_all(nodes, link)
        by_span.setdefault(span, []).append((indices, values))
    for span, hits in by_span.items():
        indices, values = hits[0]
        others = len({tuple(values) for _, values in hits}) - 1
        more = (
            f"; so it is in {others:,} more cases"
            if others > 1
            else "; so it is in one more case"
            if others
            else ""
        )
        message = f"with {listed(values)}, {cases[indices].message}{more}"
        yield rule.finding(span, message, related=cases[indices].related)


def _span_of_all(nodes: list[Node], link: Node) -> Span:
    if len(nodes) == 1:
        return nodes[0].span("value")
    return nodes[0].parent.span() if nodes and nodes[0].parent else link.span("filepath")
