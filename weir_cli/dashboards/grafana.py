"""The parts of a dashboard. This is the only module that imports Grafana's SDK, which only the `dev` extra installs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from grafana_foundation_sdk.builders import dashboard as build
from grafana_foundation_sdk.builders import prometheus, stat, table, timeseries
from grafana_foundation_sdk.builders.common import ReduceDataOptions, VizLegendOptions
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models import common
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

Json = dict[str, Any]
Panel = Builder[model.Panel]
Variable = Builder[model.VariableModel]
_Panel = TypeVar("_Panel", stat.Panel, table.Panel, timeseries.Panel)

_PROMETHEUS = common.DataSourceRef("prometheus", "${datasource}")
_INFINITY = common.DataSourceRef("yesoreyeram-infinity-datasource", "${readings}")


class Column(NamedTuple):
    title: str
    field: str
    type: str = "number"
    unit: str = ""


class Rows(NamedTuple):
    """A GET below the data source's URL, and a jq program that makes rows of the answer."""

    path: str
    program: str
    columns: Sequence[Column]
    parameters: Mapping[str, str] = {}

    def query(self) -> Json:
        parameters = [{"key": key, "value": value} for key, value in self.parameters.items()]
        return {
            "refId": "A",
            "type": "json",
            "source": "url",
            "format": "table",
            "parser": "jq-backend",
            "url": self.path,
            "url_options": {"method": "GET", "params": parameters},
            "root_selector": " ".join(self.program.split()),
            "columns": [{"selector": each.field, "text": each.title, "type": each.type} for each in self.columns],
        }


class _InfinityQuery(Dataquery, Builder[Dataquery]):
    """The SDK has no builder for this plugin."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def build(self) -> Dataquery:
        return self

    def to_json(self) -> Json:
        return self._rows.query() | {"datasource": _INFINITY}


def _promql(query: str, legend: str = "", index: int = 0) -> prometheus.Dataquery:
    target = prometheus.Dataquery().datasource(_PROMETHEUS).ref_id(chr(ord("A") + index))
    return target.expr(query).legend_format(legend)


def _titled(panel: _Panel, title: str, description: str, width: int, height: int) -> _Panel:
    return panel.title(title).description(description).span(width).height(height).datasource(_PROMETHEUS)


def graph(
    title: str,
    description: str,
    queries: Mapping[str, str],
    unit: str = "short",
    *,
    steps: bool = False,
    width: int = 12,
) -> Panel:
    """`queries` go by their legends."""
    panel = _titled(timeseries.Panel(), title, description, width, 8).unit(unit).min(0)
    panel.show_points(common.VisibilityMode.NEVER).legend(VizLegendOptions().show_legend(True))
    for index, (legend, query) in enumerate(queries.items()):
        panel.with_target(_promql(query, legend, index).range())
    return panel.line_interpolation(common.LineInterpolation.STEP_AFTER).decimals(0) if steps else panel


def number(title: str, description: str, query: str, *, bad_from: int = 0, good_from: int = 0) -> Panel:
    """The value at the end of the period. A range would go on showing the last one that was known."""
    steps = [model.Threshold(None, "red" if good_from else "green")]
    if good_from or bad_from:
        steps.append(model.Threshold(good_from or bad_from, "green" if good_from else "red"))
    thresholds = build.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)
    panel = _titled(stat.Panel(), title, description, 6, 4).unit("short").thresholds(thresholds)
    return panel.reduce_options(ReduceDataOptions().calcs(["last"])).with_target(_promql(query, title).instant())


def _organized(**options: Json) -> model.DataTransformerConfig:
    return model.DataTransformerConfig("organize", options=options)


def _links(links: Mapping[str, str]) -> list[Builder[model.DashboardLink]]:
    return [build.DashboardLink(title).url(url) for title, url in links.items()]


def series_table(title: str, description: str, column: str, query: str, links: Mapping[str, str]) -> Panel:
    panel = _titled(table.Panel(), title, description, 12, 8).data_links(_links(links))
    panel.with_transformation(_organized(excludeByName={"Time": True}, renameByName={"Value": column}))
    return panel.with_target(_promql(query).instant().format(PromQueryFormat.TABLE))


def rows_table(title: str, description: str, rows: Rows, height: int, links: Mapping[str, str] | None = None) -> Panel:
    """`links` are on the first column."""
    panel = _titled(table.Panel(), title, description, 24, height).datasource(_INFINITY).filterable(True)
    # Infinity sorts the columns by name.
    panel.with_transformation(_organized(indexByName={each.title: at for at, each in enumerate(rows.columns)}))
    for column in rows.columns:
        if column.unit:
            panel.override_by_name(column.title, [model.DynamicConfigValue("unit", column.unit)])
    if links:
        built = [link.build() for link in _links(links)]
        panel.override_by_name(rows.columns[0].title, [model.DynamicConfigValue("links", built)])
    return panel.with_target(_InfinityQuery(rows))


def prometheus_source() -> Variable:
    return build.DatasourceVariable("datasource").type("prometheus")


def readings_source() -> Variable:
    """A Grafana may have Infinity data sources for other things."""
    return build.DatasourceVariable("readings").type(str(_INFINITY.type_val)).regex("/[Ww]eir/")


def text_variable(name: str, description: str) -> Variable:
    return build.TextBoxVariable(name).description(description).default_value("")


def _choice(name: str, source: common.DataSourceRef, query: str | Json) -> build.QueryVariable:
    variable = build.QueryVariable(name).datasource(source).query(query)
    return variable.sort(model.VariableSort.ALPHABETICAL_ASC).refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)


def label_variable(name: str, series: str, label: str = "", *, every: bool = False) -> Variable:
    variable = _choice(name, _PROMETHEUS, f"label_values({series}, {label or name})")
    if every:  # `.*` also matches a series without the label
        variable.multi(True).include_all(True).all_value(".*").current(model.VariableOption(True, "All", "$__all"))
    return variable


def rows_variable(name: str, rows: Rows) -> Variable:
    query = {"refId": "variable", "queryType": "infinity", "query": "", "infinityQuery": rows.query()}
    return _choice(name, _INFINITY, query).refresh(model.VariableRefresh.ON_DASHBOARD_LOAD)


def marks(name: str, milliseconds: str, title: str, text: str, tags: str) -> Builder[model.AnnotationQuery]:
    """An annotation at each time that the query gives as a value."""
    annotation = build.AnnotationQuery().name(name).datasource(_PROMETHEUS).enable(True).icon_color("purple")
    annotation.expr(milliseconds).step("30s").use_value_for_time(True)
    return annotation.title_format(title).text_format(text).tag_keys(tags)


def dashboard(
    uid: str,
    title: str,
    variables: list[Variable],
    panels: Sequence[Panel],
    *annotations: Builder[model.AnnotationQuery],
) -> Json:
    others = build.DashboardLink("Weir").type(model.DashboardLinkType.DASHBOARDS).tags(["weir"]).keep_time(True)
    board = build.Dashboard(title).uid(uid).tags(["weir"]).link(others).variables(variables)
    board.tooltip(model.DashboardCursorSync.CROSSHAIR).refresh("30s").time("now-3h", "now")
    board.annotations(list(annotations))
    for position, panel in enumerate(panels, 1):
        panel.build().id_val = position
        board.with_panel(panel)
    document: Json = json.loads(JSONEncoder().encode(board.build()))
    for control in (*document["links"], *document["annotations"]["list"]):
        del control["placement"]  # the SDK's only value hides it in a menu
    return document
