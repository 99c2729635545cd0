"""What checking a scenario under the values of a variation file finds."""

from roadlens.source.findings import Severity
from roadlens.source.rules import Rule

VARIATION_BREAKS = Rule(
    "variation-breaks-scenario",
    Severity.ERROR,
    """Under some of a variation file's values the scenario has an error.

    The finding is on the value to blame. Up to 2,000 combinations are all checked; past that, each value
    on its own and the combinations of first and last values. Switching this rule off skips that work:
    only the first combination is then checked, and the other rules on variations are silent.

    Bad:
    ```xml
    <DeterministicSingleParameterDistribution parameterName="Headway">
      <DistributionSet><Element value="2"/><Element value="-5"/></DistributionSet>
    </DeterministicSingleParameterDistribution>
    ```

    Good:
    ```xml
    <DeterministicSingleParameterDistribution parameterName="Headway">
      <DistributionSet><Element value="2"/><Element value="5"/></DistributionSet>
    </DeterministicSingleParameterDistribution>
    ```
    """,
)

VARIATION_DOUBTFUL = Rule(
    "variation-doubtful",
    Severity.WARNING,
    """Under some of a variation file's values the scenario has a warning that its defaults do not give.

    Values that break a parameter's constraints are reported so too, since some tools use constraints to
    sift combinations. Such a combination is not checked further.

    Bad:
    ```xml
    <DeterministicSingleParameterDistribution parameterName="Headway">
      <DistributionSet><Element value="2"/><Element value="0.2"/></DistributionSet>
    </DeterministicSingleParameterDistribution>
    ```

    Good:
    ```xml
    <DeterministicSingleParameterDistribution parameterName="Headway">
      <DistributionSet><Element value="2"/><Element value="1"/></DistributionSet>
    </DeterministicSingleParameterDistribution>
    ```
    """,
)

VARIATION_SAMPLED = Rule(
    "variation-sampled",
    Severity.INFO,
    """A variation file has more than 2,000 combinations, so only some were checked.

    Those are each value on its own (at most 200 of one distribution, evenly spread) and the combinations
    of first and last values, 2,000 in all at the most.

    Bad:
    ```xml
    <DeterministicSingleParameterDistribution parameterName="Headway">
      <DistributionRange stepWidth="0.0001"><Range lowerLimit="2" upperLimit="3"/></DistributionRange>
    </DeterministicSingleParameterDistribution>
    ```

    Good:
    ```xml
    <DeterministicSingleParameterDistribution parameterName="Headway">
      <DistributionRange stepWidth="0.1"><Range lowerLimit="2" upperLimit="3"/></DistributionRange>
    </DeterministicSingleParameterDistribution>
    ```
    """,
)
