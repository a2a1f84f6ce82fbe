"""KEDA's `kafka` and `apache-kafka` triggers. Only the importer uses this, never the child process."""

from weir_core.sources.keda.logins import aws, tls, user_and_password
from weir_core.sources.keda.trigger import AUTH, METADATA_AUTH, METADATA_ENV, Json, Mapped, Trigger

_WITH_PASSWORD = {"plaintext": "PLAIN", "scram_sha256": "SCRAM-SHA-256", "scram_sha512": "SCRAM-SHA-512"}
_NO_COUNTERPART = {
    "excludePersistentLag": "lag that is stuck counts too; a target of maxDelay stops adding replicas for it",
    "limitToPartitionsWithLag": "all partitions count for the limit; a target of maxDelay allows for hot ones",
    "ensureEvenDistributionOfPartitions": "any count may be chosen; a target of maxDelay picks only those that help",
    "scaleToZeroOnInvalidOffset": "a group with no commit keeps the workload awake",
}


def map_trigger(trigger: Trigger) -> Mapped:
    system = trigger.address("bootstrapServers", "bootstrapServers", order=METADATA_ENV, many=True)
    if trigger.choice("tls", among=("disable", "enable"), order=METADATA_AUTH) == "enable":
        system["tls"] = tls(trigger)
    else:
        trigger.drop("ca", "cert", "key", "keyPassword", "unsafeSsl", why="tls is not enabled")
    system["sasl"] = _sasl(trigger)
    trigger.drop("version", why="Weir asks the brokers for their versions")
    trigger.drop("fullMetadata", why="Weir chooses what metadata to read")
    for key, why in _NO_COUNTERPART.items():
        if trigger.flag(key):
            trigger.lose(key, why=why)
    topics = trigger.items("topic", order=METADATA_ENV)
    if not topics:
        trigger.drop("partitionLimitation", why="KEDA ignores it without a topic")
    query = {
        "consumerGroup": trigger.required("consumerGroup", order=METADATA_ENV),
        "topics": topics or None,
        "partitions": "".join(trigger.text("partitionLimitation").split()) or None if topics else None,
        "offsetResetPolicy": trigger.choice("offsetResetPolicy", among=("latest", "earliest")),
        "allowIdleConsumers": trigger.flag("allowIdleConsumers") or None,
    }
    threshold = trigger.number("lagThreshold", default=10)
    return Mapped("kafka", system, query, threshold, trigger.number("activationLagThreshold"))


def _sasl(trigger: Trigger) -> Json | None:
    among = ("none", *_WITH_PASSWORD, "oauthbearer", "gssapi", "aws_msk_iam")
    mechanism = trigger.choice("sasl", among=among, order=METADATA_AUTH)
    provider = trigger.choice("saslTokenProvider", among=("bearer", "aws_msk_iam"), order=METADATA_AUTH)
    if mechanism == "none":
        trigger.drop("username", "password", why="sasl is not enabled")
        return None
    if mechanism in _WITH_PASSWORD:
        return {"mechanism": _WITH_PASSWORD[mechanism], **user_and_password(trigger)}
    if mechanism == "gssapi":
        trigger.needs_cluster_connection("Kerberos logs in with the keytab of Weir's adapter")
        held = ("username", "password", "keytab", "realm", "kerberosConfig", "kerberosDisableFAST")
        trigger.lose(*held, why="a Connection cannot hold it; mount a keytab and krb5.conf in the adapter's pod")
        service = trigger.text("kerberosServiceName", order=AUTH, default="kafka")
        return {"mechanism": "GSSAPI", "kerberos": {"serviceName": service}}
    if "aws_msk_iam" in (mechanism, provider):
        return {"mechanism": "AWS_MSK_IAM", "aws": aws(trigger)}
    client = user_and_password(trigger)
    oauth = {
        "tokenUrl": trigger.required("oauthTokenEndpointUri", order=AUTH),
        "clientId": client["username"],
        "clientSecret": client["password"],
        "scopes": trigger.items("scopes", order=AUTH) or None,
        "extensions": trigger.pairs("oauthExtensions", order=AUTH) or None,
    }
    return {"mechanism": "OAUTHBEARER", "oauth": oauth}
