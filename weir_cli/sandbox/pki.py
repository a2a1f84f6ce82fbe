"""Throw-away certificate authorities, kept as PEM files."""

import ipaddress
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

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
            key, subject = _new_key(), _name(f"weir-sandbox-{name}")
            builder = (
                _builder(subject, subject, key, key, _YEAR)
                .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
                .add_extension(_key_usage(signs_certificates=True), critical=True)
            )
            _write(files, builder.sign(key, hashes.SHA256()), key)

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
        signer = serialization.load_pem_private_key(self.key.read_bytes(), None)
        assert isinstance(signer, ec.EllipticCurvePrivateKey)
        issuer, key = x509.load_pem_x509_certificate(self.cert.read_bytes()).subject, _new_key()
        purposes = [ExtendedKeyUsageOID.CLIENT_AUTH, *([ExtendedKeyUsageOID.SERVER_AUTH] if hosts else [])]
        builder = (
            _builder(_name(common_name or name, organizations), issuer, key, signer, lifetime)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(_key_usage(signs_certificates=False), critical=True)
            .add_extension(x509.ExtendedKeyUsage(purposes), critical=False)
        )
        if hosts:
            builder = builder.add_extension(x509.SubjectAlternativeName(map(_host, hosts)), critical=False)
        return _write(self.files(name), builder.sign(signer, hashes.SHA256()), key)


def write_java_truststore(bundle: Path, store: Path, password: str) -> None:
    """Convert a PEM bundle of CAs to the form that Java reads."""
    with warnings.catch_warnings(action="ignore"):  # some public roots have a serial number of 0
        authorities = x509.load_pem_x509_certificates(bundle.read_bytes())
    entries = [pkcs12.PKCS12Certificate(ca, f"ca-{number}".encode()) for number, ca in enumerate(authorities)]
    store.write_bytes(
        pkcs12.serialize_java_truststore(entries, serialization.BestAvailableEncryption(password.encode()))
    )


def _new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _name(common_name: str, organizations: Sequence[str] = ()) -> x509.Name:
    groups = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, organization) for organization in organizations]
    return x509.Name([*groups, x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _key_usage(*, signs_certificates: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=signs_certificates,
        crl_sign=signs_certificates,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


def _builder(
    subject: x509.Name,
    issuer: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    signer: ec.EllipticCurvePrivateKey,
    lifetime: timedelta,
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(min(now, now + lifetime) - timedelta(hours=1))
        .not_valid_after(now + lifetime)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )


def _write(files: KeyPair, certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> KeyPair:
    pem = serialization.Encoding.PEM
    files.key.parent.mkdir(parents=True, exist_ok=True)
    files.key.touch(mode=0o600)
    files.key.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    files.cert.write_bytes(certificate.public_bytes(pem))
    return files
