"""Making and reading certificates, all as PEM text."""

import ipaddress
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

_CLOCK_SKEW = timedelta(hours=1)


class Pair(NamedTuple):
    cert: str
    key: str


class Facts(NamedTuple):
    pem: str
    expires: float
    hosts: tuple[str, ...]


def new_authority(name: str, lifetime: timedelta) -> Pair:
    key, subject = _new_key(), _name(name)
    return _pair(_builder(subject, subject, key, key, lifetime, authority=True).sign(key, hashes.SHA256()), key)


def issue(
    authority: Pair, name: str, lifetime: timedelta, hosts: Sequence[str] = (), organizations: Sequence[str] = ()
) -> Pair:
    """A client certificate, which can also serve `hosts`. A negative `lifetime` gives one that has expired."""
    signer = serialization.load_pem_private_key(authority.key.encode(), None)
    assert isinstance(signer, ec.EllipticCurvePrivateKey)
    issuer, key = x509.load_pem_x509_certificate(authority.cert.encode()).subject, _new_key()
    purposes = [ExtendedKeyUsageOID.CLIENT_AUTH, *([ExtendedKeyUsageOID.SERVER_AUTH] if hosts else [])]
    builder = _builder(_name(name, organizations), issuer, key, signer, lifetime, authority=False)
    builder = builder.add_extension(x509.ExtendedKeyUsage(purposes), critical=False)
    if hosts:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(_host, hosts)), critical=False)
    return _pair(builder.sign(signer, hashes.SHA256()), key)


def read_certificates(pem: str) -> list[Facts]:
    """Empty if the text cannot be read."""
    try:
        certificates = x509.load_pem_x509_certificates(pem.encode())
    except ValueError:
        return []
    return [Facts(_pem(each), each.not_valid_after_utc.timestamp(), _hosts(each)) for each in certificates]


def is_issued_by(certificate: Facts, issuer: Facts) -> bool:
    first, second = (x509.load_pem_x509_certificate(each.pem.encode()) for each in (certificate, issuer))
    try:
        first.verify_directly_issued_by(second)
    except (InvalidSignature, TypeError, ValueError):
        return False
    return True


def _hosts(certificate: x509.Certificate) -> tuple[str, ...]:
    names = [each.value for each in certificate.extensions if isinstance(each.value, x509.SubjectAlternativeName)]
    return tuple(host for name in names for host in name.get_values_for_type(x509.DNSName))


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


def _builder(
    subject: x509.Name,
    issuer: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    signer: ec.EllipticCurvePrivateKey,
    lifetime: timedelta,
    *,
    authority: bool,
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=authority,
        crl_sign=authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(min(now, now + lifetime) - _CLOCK_SKEW)
        .not_valid_after(now + lifetime)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
        .add_extension(x509.BasicConstraints(ca=authority, path_length=None), critical=True)
        .add_extension(usage, critical=True)
    )


def _pem(certificate: x509.Certificate) -> str:
    return certificate.public_bytes(serialization.Encoding.PEM).decode()


def _pair(certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> Pair:
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return Pair(_pem(certificate), key.private_bytes(*form).decode())
