"""The routes that try a Connection."""

from fastapi import FastAPI, Request, Response

from metrics_adapter.api.requests import check_request, require_synced
from metrics_adapter.api.responses import (
    json_response,
)
from metrics_adapter.catalog.catalog import Catalog
from metrics_adapter.catalog.checks import Checks
from metrics_adapter.readings.readings import error_of
from weir_core.kube.kinds import CONNECTION_CHECK, Key


def add_routes(app: FastAPI, catalog: Catalog, checks: Checks) -> None:
    async def check(request: Request) -> Response:
        check_request(request)
        require_synced(catalog)
        key = Key(request.path_params.get("namespace", ""), request.path_params["name"])
        failure = await checks.check(key)
        error = error_of(failure) if failure else {}
        return json_response(CONNECTION_CHECK.document(key) | {"works": failure is None} | error)

    root, plural = f"/apis/{CONNECTION_CHECK.api_version}", CONNECTION_CHECK.plural
    app.add_route(f"{root}/{plural}/{{name}}", check)
    app.add_route(f"{root}/namespaces/{{namespace}}/{plural}/{{name}}", check)
