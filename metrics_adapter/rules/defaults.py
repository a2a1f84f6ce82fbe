"""Rules that give the same names and values as the defaults of prometheus-adapter's Helm chart."""

from metrics_adapter.rules.model import Association, ResourceName, Rule, RuleSet
from metrics_adapter.rules.queries import FIELDS
from metrics_adapter.rules.template import Template
from weir_core.patterns import Pattern

_NOT_PAUSE = 'container!="POD"'


def default_rules() -> RuleSet:
    by_pod = Association({name: ResourceName("", name) for name in ("namespace", "pod")})
    by_label = Association(template=Template("<<.Resource>>", ["Resource"]))
    containers = (f'{{__name__=~"container_.*",namespace!="",pod!="",{_NOT_PAUSE}}}', by_pod, f",{_NOT_PAUSE}")
    others = ('{__name__!~"container_.*",namespace!=""}', by_label, "")
    table = (
        (containers, "^container_(.*)_seconds_total$", "", True),
        (containers, "^container_(.*)_total$", "^container_.*_seconds_total$", True),
        (containers, "^container_(.*)$", "^container_.*_total$", False),
        (others, "(.*)", "_total$", False),
        (others, "^(.*)_total$", "_seconds_total", True),
        (others, "^(.*)_seconds_total$", "", True),
    )
    rules = []
    for number, ((selector, association, more), matches, excluded, counter) in enumerate(table, 1):
        series = f"<<.Series>>{{<<.LabelMatchers>>{more}}}"
        query = Template(f"sum by (<<.GroupBy>>) ({f'rate({series}[5m])' if counter else series})", FIELDS)
        filters = ((Pattern(excluded), False),) if excluded else ()
        rules.append(Rule(f"default rule {number}", selector, filters, association, Pattern(matches), "$1", query))
    return RuleSet(tuple(rules))
