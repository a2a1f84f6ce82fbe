"""What KEDA's database triggers have in common."""

from weir_core.sources.keda.trigger import Json, Order, Trigger


def no_pod_identity(trigger: Trigger) -> None:
    if trigger.identity("provider") not in ("", "none"):
        trigger.refuse("provider", "Weir logs in to a database with a password or a certificate, not a pod identity")


def server(trigger: Trigger, order: Order) -> Json:
    """`host`, `port` and `dbName`, each in place or from its Secret."""
    system = trigger.address("host", "host", order=order)
    for name, key in (("port", "port"), ("database", "dbName")):
        if given := trigger.find(key, order=order):
            if given.reference or given.text is None:
                system[f"{name}From"] = trigger.value(key, order=order)
            else:
                system[name] = trigger.integer(key, order=order) if name == "port" else given.text
    return system
