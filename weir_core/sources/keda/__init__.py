"""How a source maps its KEDA trigger types, for `weir import keda` and for the controller under `--keda`.

A mapping is a pure function from a Trigger to a Mapped, named in the source's declaration:

    def map_trigger(trigger: Trigger) -> Mapped:
        trigger.drop("timeout", why="Weir sets its own deadlines")
        system = trigger.address("url", "host", order=ANYWHERE) | {"password": trigger.secret("password")}
        query = {"queue": trigger.required("queueName")}
        return Mapped(system, query, trigger.number("length", default=5), trigger.number("activationLength"))

Every getter takes a key and its aliases, and the `order=` of KEDA's struct tag. Keys that no getter was asked for are
reported to the user. The result is plain JSON with Weir's public field names, in which None is left out. The importer
checks it against the models. Read whatever may hold a secret with `secret` or `address`, and quote no value in a
message. `settings` has the getters, and `trigger` adds the logins for TLS, HTTP and AWS.
"""
