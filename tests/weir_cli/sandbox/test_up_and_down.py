"""`weir sandbox up` and `down`, through the real command line."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.cluster import WebClient
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("install")

SMALL = ["--without=weir", "--without=kafka"]
LOOPBACK = {"0100007F", "00000000000000000000000001000000", "0000000000000000FFFF00000100007F"}


def finish(command):
    output, _ = command.communicate(timeout=200)
    return command.returncode, output


def processes_of(directory):
    """Every live process that names the folder or works in it, found without the sandbox's own records."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command, folder = (process / "cmdline").read_text().replace("\0", " "), (process / "cwd").readlink()
        except (OSError, UnicodeDecodeError):
            continue
        if str(directory) in command or folder.is_relative_to(directory):
            found[int(process.name)] = command
    return found


def listening_addresses(pids):
    sockets = {os.path.realpath(fd).rpartition("/")[2] for pid in pids for fd in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    return [row[1].partition(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]


def test_up_gives_ready_servers_on_loopback_and_down_ends_them(weir_sandbox, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")

    status, output = finish(weir_sandbox("up"))

    assert status == 0, output
    env = json.loads((tmp_path / "env.json").read_text())
    assert env["pids"].keys() == {
        *("etcd", "kube-apiserver", "kube-controller-manager", "pod-runner"),
        *("kafka", "connect", "prometheus", "adapter", "controller"),
    }
    assert set(env["pids"].values()) <= processes_of(tmp_path).keys()
    assert env["kafka"].startswith("127.0.0.1:")
    assert WebClient(env["connect"]).healthy("/health")
    assert WebClient(env["prometheus"]).healthy("/-/ready")
    assert WebClient(env["adapter"], env["ca"]).healthy("/readyz")
    assert WebClient(env["adapter_metrics"], env["ca"], Path(env["metrics_token_file"]).read_text()).healthy("/metrics")
    kubectl = [f"{env['bin']}/kubectl", f"--kubeconfig={env['kubeconfig']}", f"--cache-dir={tmp_path}/kubectl"]
    wait = [*kubectl, "wait", "apiservices", "--all", "--for=condition=Available", "--timeout=0"]
    assert subprocess.check_output(wait, text=True, timeout=60).count("metrics.") == 4
    addresses = listening_addresses(processes_of(tmp_path))
    assert len(addresses) >= len(env["pids"])
    assert set(addresses) <= LOOPBACK

    status, output = finish(weir_sandbox("up"))
    assert status == 1
    assert "already running" in output
    assert set(env["pids"].values()) <= processes_of(tmp_path).keys()

    assert finish(weir_sandbox("down"))[0] == 0
    assert processes_of(tmp_path) == {}
    assert finish(weir_sandbox("down")) == (0, f"No sandbox is running in {tmp_path}.\n")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_start_leaves_no_process(weir_sandbox, tmp_path, number):
    up = weir_sandbox("up")
    eventually(lambda: any("kube-apiserver" in command for command in processes_of(tmp_path).values()))

    os.killpg(up.pid, number)

    status, output = finish(up)
    assert status == 128 + number
    assert "Traceback" not in output
    assert processes_of(tmp_path) == {}


def test_the_servers_die_with_a_start_that_is_killed(weir_sandbox, tmp_path):
    up = weir_sandbox("up")
    eventually((tmp_path / "state/run/kube-apiserver.json").exists)

    up.kill()

    eventually(lambda: processes_of(tmp_path) == {})


def test_a_failed_start_names_the_server_and_its_log_and_can_be_tried_again(weir_sandbox, tmp_path):
    status, output = finish(weir_sandbox("up", *SMALL, "--controller-manager-flag=--no-such-flag"))

    assert status == 1
    assert "kube-controller-manager exited" in output
    assert str(tmp_path / "state/logs/kube-controller-manager.log") in output
    assert "unknown flag: --no-such-flag" in output
    assert processes_of(tmp_path) == {}
    assert not (tmp_path / "env.json").exists()

    status, output = finish(weir_sandbox("up", *SMALL))
    assert status == 0, output


@pytest.mark.parametrize("name", ["env.json", "state/notes.txt"])
def test_files_that_are_not_a_sandboxs_are_left_alone(weir_sandbox, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")

    status, output = finish(weir_sandbox("up"))

    assert status == 1
    assert "is not a sandbox's" in output
    assert finish(weir_sandbox("down"))[0] == 0
    assert (tmp_path / name).read_text() == "mine"
