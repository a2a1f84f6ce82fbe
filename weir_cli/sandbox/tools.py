"""The pinned programs that the sandbox runs. Each function downloads on first use and returns a path."""

import functools
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path

from weir_cli.sandbox import conda
from weir_cli.sandbox.cache import DOWNLOAD_TIMEOUT, cache_directory, cached, progress
from weir_cli.sandbox.errors import SandboxError, failure_with_log
from weir_cli.sandbox.pki import write_java_truststore

KUBERNETES = ("kubernetes-server==1.34.3", "kubernetes-client==1.34.3", "kubernetes-helm==4.2.0", "etcd==3.4.16")
PROMETHEUS = ("prometheus==2.34.0",)
JDK = ("openjdk==21.0.10",)
MAVEN = ("maven==3.9.9", *JDK)
JARS = (
    "org.apache.kafka:kafka_2.13:4.4.0",
    "org.apache.kafka:kafka-tools:4.4.0",
    "org.apache.kafka:connect-runtime:4.4.0",
    "org.apache.logging.log4j:log4j-slf4j-impl:2.25.5",
)
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def kubernetes_bin() -> Path:
    """The folder with etcd, kube-apiserver, kube-controller-manager, kubectl and helm."""
    return conda.environment("kubernetes", KUBERNETES) / "bin"


def prometheus() -> Path:
    return conda.environment("prometheus", PROMETHEUS) / "bin" / "prometheus"


@functools.cache
def java_home() -> Path:
    """The machine's JDK if it is 17 or later, else conda-forge's."""
    compilers = [shutil.which("javac")]
    if home := os.environ.get("JAVA_HOME"):
        compilers.insert(0, f"{home}/bin/javac")
    for compiler in filter(None, compilers):
        if _version(compiler, r"javac (\d+)") >= (17,):
            return Path(compiler).resolve().parent.parent
    return conda.environment("openjdk", JDK) / "lib" / "jvm"


def kafka_jars(jars: Sequence[str] = JARS) -> Path:
    """The folder with Kafka, its tools and Connect; or with other `jars`, and all that they need."""
    return from_maven("Kafka", jars)


def from_maven(name: str, artifacts: Sequence[str]) -> Path:
    """The folder with `artifacts` and all that they need. Each is GROUP:NAME:VERSION[:CLASSIFIER[:TYPE]].

    One of the type `pom` only sets the versions of what the others need.
    """
    return cached(name.lower(), " ".join(artifacts), functools.partial(_download_jars, name, artifacts)) / "libs"


def sink_plugin() -> Path:
    """The class folder of the sandbox's own connectors."""
    sources = sorted((Path(__file__).parent / "connectors").glob("*.java"))

    def build(folder: Path) -> None:
        command = [f"{java_home()}/bin/javac", "--release", "17", "-proc:none", "-cp", f"{kafka_jars()}/*"]
        result = subprocess.run([*command, "-d", folder, *sources], capture_output=True, text=True, timeout=300)
        if result.returncode != 0:
            raise SandboxError(f"could not compile the sandbox's connectors:\n{result.stderr}")
        services = folder / "META-INF" / "services"
        services.mkdir(parents=True)
        for service, name in (("sink.SinkConnector", "PacedSink"), ("source.SourceConnector", "QuietSource")):
            (services / f"org.apache.kafka.connect.{service}").write_text(f"dev.weir.sandbox.{name}\n")

    return cached("connectors", "".join(source.read_text() for source in sources) + " ".join(JARS), build)


def _version(program: str, pattern: str) -> tuple[int, ...]:
    try:
        output = subprocess.run([program, "-version"], capture_output=True, text=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.search(pattern, output)
    return tuple(map(int, found.groups())) if found else ()


def _maven() -> Path:
    installed = shutil.which("mvn")
    if installed and _version(installed, r"Apache Maven (\d+)\.(\d+)\.(\d+)") >= (3, 6, 3):
        return Path(installed)
    return conda.environment("maven", MAVEN) / "bin" / "mvn"


def _pom(jars: Sequence[str]) -> str:
    def dependency(jar: str) -> str:
        parts = dict(zip(("groupId", "artifactId", "version", "classifier", "type"), jar.split(":"), strict=False))
        if parts.get("type") == "pom":
            parts["scope"] = "import"
        elif "type" in parts:  # an archive holds what it needs
            parts["exclusions"] = "<exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>"
        return f"<dependency>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in parts.items())}</dependency>"

    poms = [jar for jar in jars if jar.endswith(":pom")]
    managed, needed = ("".join(map(dependency, part)) for part in (poms, [jar for jar in jars if jar not in poms]))
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>dev.weir</groupId><artifactId>sandbox</artifactId>"
        "<version>1</version><packaging>pom</packaging>"
        f"<dependencyManagement><dependencies>{managed}</dependencies></dependencyManagement>"
        f"<dependencies>{needed}</dependencies></project>"
    )


def _maven_environment(folder: Path) -> dict[str, str]:
    environment = {**os.environ, "JAVA_HOME": str(java_home())}
    bundle = Path(os.environ.get("SSL_CERT_FILE", ""))
    # A downloaded JDK knows nothing of the machine's own CAs. Give it those that pip and rattler use.
    if bundle.is_file() and java_home().is_relative_to(cache_directory()):
        write_java_truststore(bundle, folder / "trust.p12", "changeit")
        trust = "-Djavax.net.ssl.trustStore=trust.p12 -Djavax.net.ssl.trustStorePassword=changeit"
        environment["MAVEN_OPTS"] = f"{trust} {os.environ.get('MAVEN_OPTS', '')}"
    return environment


def _download_jars(name: str, jars: Sequence[str], folder: Path) -> None:
    (folder / "pom.xml").write_text(_pom(jars))
    repository, log = cache_directory() / "downloads" / "maven", folder / "maven.log"
    # -U: a failed download must not be remembered as a missing file.
    command = [str(_maven()), "-B", "-U", "-C", f"-Dmaven.repo.local={repository}", "-DoutputDirectory=libs"]
    environment = _maven_environment(folder)
    progress(f"Downloading {name} from Maven Central into {folder.parent} (once)")
    with (
        log.open("w") as output,
        subprocess.Popen(
            [*command, _COPY_JARS],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as maven,
    ):
        deadline = threading.Timer(DOWNLOAD_TIMEOUT, maven.kill)
        deadline.start()
        try:
            files = 0
            for line in maven.stdout or ():
                output.write(line)
                if "Downloaded from" in line and (files := files + 1) % 100 == 0:
                    progress(f"  {files} files")
            maven.wait()
        finally:
            deadline.cancel()
            maven.kill()
    if maven.returncode != 0:
        raise failure_with_log(f"Maven could not download {name}.", log)
