"""Selenium Grid: the sessions that one kind of node must serve."""

from typing import Annotated

from weir_core.resources.access import HttpSystem
from weir_core.resources.base import AfterValidator, Field
from weir_core.resources.declaration import AUTH_ENV, AUTH_METADATA, Declaration, Json, Mapped, Query, Trigger
from weir_core.sources.json_text import checked_json

Name = Annotated[str, Field(max_length=128)]


class SeleniumGridSystem(HttpSystem):
    """Selenium Grid 4. Its URL ends in `/graphql`."""


class SeleniumGridQuery(Query):
    """The queued and running sessions of Selenium Grid for one kind of node."""

    browser_name: Name = ""
    """The browser that requests ask for."""
    session_browser_name: Name = ""
    """Its name on the nodes, if that differs."""
    browser_version: Name = ""
    """The nodes' version. If empty, only what names no version counts."""
    platform_name: Name = ""
    """The nodes' platform. If empty, only what names no platform counts."""
    managed_downloads: bool = True
    """Whether the nodes serve `se:downloadsEnabled`."""
    capabilities: Annotated[str, Field(max_length=4096), AfterValidator(checked_json)] = "{}"
    """Further capabilities that must be equal, as JSON."""


def map_trigger(trigger: Trigger) -> Mapped:
    system = trigger.http_system("url", order=AUTH_METADATA) | _login(trigger)
    names = ("browserName", "sessionBrowserName", "browserVersion", "platformName", "capabilities")
    query: Json = {name: trigger.text(name) or None for name in names}
    if not trigger.flag("enableManagedDownloads", default=True):
        query["managedDownloads"] = False
    per_node = trigger.number("nodeMaxSessions", default=1)
    if per_node != 1:
        if trigger.for_formula:
            trigger.refuse("nodeMaxSessions", "the formula would get sessions, where KEDA gives it nodes and sessions")
        why = "running sessions share nodes as queued ones do, where KEDA asks for a node for each"
        trigger.note(why, trigger.find("nodeMaxSessions"))
    return Mapped(system, query, per_node, trigger.number("activationThreshold") * per_node)


def _login(trigger: Trigger) -> Json:
    scheme = trigger.text("authType", order=AUTH_ENV, among=("Basic", "Bearer")).lower()
    if scheme in ("", "basic"):
        trigger.drop("accessToken", why="authType is not Bearer")
        given = [trigger.find(key, order=AUTH_ENV) for key in ("username", "password")]
        return {"basicAuth": trigger.user_and_password(AUTH_ENV)} if all(given) else {}
    if scheme != "bearer":
        trigger.refuse("authType", "must be Basic or Bearer; give another scheme as a Connection's header")
    trigger.drop("username", "password", why="authType is Bearer")
    return {"bearerToken": trigger.secret("accessToken", order=AUTH_ENV)}


SOURCE = Declaration(
    system=SeleniumGridSystem,
    query=SeleniumGridQuery,
    tested_against="Real Selenium Grid 4.35, with a stand-in for the browser",
    unit="sessions",
    is_queue=True,
    keda_types=("selenium-grid",),
    map_trigger=map_trigger,
)
