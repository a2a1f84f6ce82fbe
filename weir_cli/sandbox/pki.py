"""Throw-away certificate authorities, kept as PEM files."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from weir_core.pki import Pair, issue, new_authority

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_YEAR = timedelta(days=365)


@dataclass(frozen=True)
class KeyPair:
    """A certificate file and its unencrypted PKCS #8 key file."""

    cert: Path
    key: Path


class Authority:
    """The CA in `directory/NAME.crt` and `.key`, made if it is not there yet."""

    def __init__(self, directory: Path, name: str = "ca") -> None:
        self._directory = directory
        files = self.files(name)
        self.cert, self.key = files.cert, files.key
        if not self.cert.exists():
            _write(files, new_authority(f"weir-sandbox-{name}", _YEAR))

    def files(self, name: str) -> KeyPair:
        """Where `issue(name)` writes."""
        return KeyPair(self._directory / f"{name}.crt", self._directory / f"{name}.key")

    def issue(
        self,
        name: str,
        *,
        common_name: str | None = None,
        organizations: Sequence[str] = (),
        hosts: Sequence[str] = (),
        lifetime: timedelta = _YEAR,
    ) -> KeyPair:
        """A client certificate, which can also serve `hosts` if any are given.

        It replaces an earlier one of the same name. A negative `lifetime` gives one that has expired.
        """
        authority = Pair(self.cert.read_text(), self.key.read_text())
        return _write(self.files(name), issue(authority, common_name or name, lifetime, hosts, organizations))


def write_java_truststore(bundle: Path, store: Path, password: str) -> None:
    """Convert a PEM bundle of CAs to the form that Java reads."""
    with warnings.catch_warnings(action="ignore"):  # some public roots have a serial number of 0
        authorities = x509.load_pem_x509_certificates(bundle.read_bytes())
    entries = [pkcs12.PKCS12Certificate(ca, f"ca-{number}".encode()) for number, ca in enumerate(authorities)]
    store.write_bytes(
        pkcs12.serialize_java_truststore(entries, serialization.BestAvailableEncryption(password.encode()))
    )


def _write(files: KeyPair, pair: Pair) -> KeyPair:
    files.key.parent.mkdir(parents=True, exist_ok=True)
    files.key.touch(mode=0o600)
    files.key.write_text(pair.key)
    files.cert.write_text(pair.cert)
    return files
