"""A Prometheus server."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from weir_cli.sandbox import tools
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Processes, Server

_NAME = "prometheus"


class Prometheus:
    """As a context manager it runs alone, and dies with this process.

    `web_config` is the content of a `--web.config.file`, which turns on TLS or basic authentication.
    """

    def __init__(
        self, directory: Path, web_config: Mapping[str, Any] | None = None, processes: Processes | None = None
    ) -> None:
        self.processes = processes or Processes(directory)
        self._home = self.processes.directory / _NAME
        self._web_config = web_config or {}

    def __enter__(self) -> Self:
        self.processes.guard()
        try:
            self.configure()
            self.start()
        except BaseException:
            self.processes.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.processes.close()

    @property
    def port(self) -> int:
        return Ports(self.processes.directory)[_NAME]

    @property
    def url(self) -> str:
        return f"{'https' if 'tls_server_config' in self._web_config else 'http'}://127.0.0.1:{self.port}"

    def configure(self, jobs: Sequence[Mapping[str, Any]] = (), rule_files: Sequence[Path] = ()) -> None:
        (self._home / "targets").mkdir(parents=True, exist_ok=True)
        added = {"job_name": "added", "scrape_interval": "1s", "file_sd_configs": [{"files": ["targets/*.json"]}]}
        config = {
            "global": {"scrape_interval": "5s", "evaluation_interval": "5s"},
            "rule_files": rule_files,
            "scrape_configs": [*jobs, added],
        }
        (self._home / "prometheus.yml").write_text(json.dumps(config, indent=2, default=str))
        (self._home / "web.yml").write_text(json.dumps(self._web_config, default=str))

    def scrape(self, job: str, *addresses: str) -> None:
        """Scrape `http://ADDRESS/metrics` every second, starting within 5 s. With no address, drop the job."""
        draft = self._home / "targets" / f"{job}.new"
        draft.write_text(json.dumps([{"targets": addresses, "labels": {"job": job}}]))
        draft.replace(draft.with_suffix(".json"))

    def server(self) -> Server:
        command = [
            str(tools.prometheus()),
            f"--config.file={self._home / 'prometheus.yml'}",
            f"--web.config.file={self._home / 'web.yml'}",
            f"--web.listen-address=127.0.0.1:{self.port}",
            f"--storage.tsdb.path={self._home / 'data'}",
        ]
        # The log, because /-/ready may be behind a login that only the caller knows.
        return Server(_NAME, command, self.processes.will_log(_NAME, "Server is ready to receive web requests"))

    def start(self) -> None:
        self.processes.start(self.server())

    def stop(self) -> None:
        self.processes.stop(_NAME)
