import json

import pytest

from tests.openscenario.scenarios import embed, inside, lane, parameter


def single(name, *values):
    elements = "".join(f'<Element value="{value}"/>' for value in values)
    return varying(name, inside("DistributionSet", elements))


def varying(name, distribution):
    return inside(f'DeterministicSingleParameterDistribution parameterName="{name}"', distribution)


def stepped(name, low, high, step, tag="Range"):
    return varying(
        name,
        inside(f'DistributionRange stepWidth="{step}"', f'<{tag} lowerLimit="{low}" upperLimit="{high}"/>'),
    )


@pytest.fixture
def varied(project):
    """Target starts at s = A + B on a road of 200 m."""
    limit = inside("ConstraintGroup", '<ValueConstraint rule="lessThan" value="900"/>')
    a = inside('ParameterDeclaration name="A" parameterType="double" value="50"', limit)
    project.write("scenarios/lead_brakes.xosc", embed(a + parameter("B", 10) + lane("${$A + $B}")))
    return project


def test_the_last_distribution_changes_fastest(varied, roadlens):
    varied.analyse(stepped("A", 40, 40.3, 0.1), single("B", 1, 2))
    outputs = (roadlens("positions", varied.path, "--variant", n).stdout for n in (1, 2, 3, 8))
    assert [json.loads(out)["entities"]["Target"]["x"] for out in outputs] == [41, 42, 41.1, 42.3]
    refused = roadlens("positions", varied.path, "--variant", 9)
    assert (refused.exit_code, "has 8 combinations" in refused.stderr) == (1, True)


def test_the_value_that_always_breaks_is_blamed_once(varied):
    saying = "with B = 170, s = 210 m is beyond the end of road 1"
    varied.expect(
        "variation-breaks-scenario", single("A", 40, 50, 60), single("B", 1, "«170»"), saying=saying
    )


def test_a_fault_of_one_combination_names_all_its_values(varied):
    (finding,) = varied.analyse(single("A", 40, 150), single("B", 1, 2, 60)).findings
    assert finding.message.startswith("with A = 150 and B = 60, s = 210 m")


def test_the_breaking_steps_of_a_range_are_one_finding(varied):
    saying = "with A = 200, s = 210 m"
    varied.expect("variation-breaks-scenario", stepped("A", 50, 300, 50, "«Range»"), saying=saying)


def test_a_set_of_values_is_varied_together(varied):
    pairs = (
        '<ParameterAssignment parameterRef="A" '
        f'value="{a}"/><ParameterAssignment parameterRef="B" value="{b}"/>'
        for a, b in ((150, 1), (40, 60), ("«170»", 60))
    )
    sets = inside("ValueSetDistribution", "".join(inside("ParameterValueSet", pair) for pair in pairs))
    varied.expect("variation-breaks-scenario", inside("DeterministicMultiParameterDistribution", sets))


def test_a_fault_of_the_first_combination_keeps_its_own_rule(varied):
    varied.expect("invalid-value", single("A", "«far»", 50))
    varied.expect("unknown-parameter", single("«C»", 1))


def test_a_combination_that_a_constraint_sifts_out_is_no_error(varied):
    varied.expect("variation-doubtful", single("A", "«950»", 50), saying="must be < 900")


def test_a_value_may_use_the_scenarios_parameters(varied):
    assert varied.scenario(single("B", "${$A / 2}")).world.start("Target").pose.x == 75


def test_past_the_limit_the_extremes_are_checked_and_that_is_said(varied):
    found = varied.analyse(stepped("A", 40, 140, 0.0001), stepped("B", 0, 70, 0.0001)).findings
    assert [finding.rule for finding in found] == ["variation-sampled", "variation-breaks-scenario"]
    assert "400 of 700,001,700,001" in found[0].message
    assert "A = 140 and B = 70" in found[1].message


def test_switching_the_rule_off_checks_only_the_first_combination(varied):
    varied.write("roadlens.toml", '[rules]\nvariation-breaks-scenario = "off"')
    assert varied.analyse(single("A", 40, 500, 950)).findings == []
