"""The logins that KEDA's triggers have in common, for the mappings that `keda` describes."""

from urllib.parse import unquote, urlsplit

from weir_core.sources.keda.trigger import AUTH, METADATA, METADATA_AUTH, Json, Order, Trigger

# Any other header that is written in clear text is taken for a secret.
_PLAIN_HEADERS = ("x-scope-orgid", "thanos-tenant", "accountid", "projectid", "accept", "user-agent")
_OWN_HEADERS = ("connection", "content-length", "content-type", "transfer-encoding", "upgrade")
_MODES = ("apiKey", "basic", "bearer", "custom", "oauth", "tls")
_AWS_KEYS = ("awsAccessKeyID", "awsAccessKeyId")


def verified(trigger: Trigger, key: str = "unsafeSsl") -> None:
    """Report a trigger that turns verification off."""
    if trigger.flag(key, order=METADATA_AUTH):
        trigger.lose(key, why="Weir always verifies TLS; give the server's CA as the Connection's tls.ca")


def tls(trigger: Trigger, ca: str = "ca", cert: str = "cert", key: str = "key", order: Order = AUTH) -> Json:
    """A Weir Tls, which is `{}` for the system's roots. Whether TLS is on is for the mapping to say."""
    verified(trigger)
    trigger.lose("keyPassword", why="Weir takes only an unencrypted key; decrypt the one in the Secret")
    parts = {
        "ca": trigger.value(ca, order=order),
        "cert": trigger.value(cert, order=order),
        "key": trigger.secret(key, order=order),
    }
    return {name: part for name, part in parts.items() if part}


def user_and_password(trigger: Trigger, order: Order = AUTH) -> Json:
    """Both are required."""
    return {
        "username": trigger.value("username", order=order) or trigger.missing("username"),
        "password": trigger.secret("password", order=order) or trigger.missing("password"),
    }


def http_system(trigger: Trigger, *url_keys: str, order: Order = METADATA) -> Json:
    """A Weir HttpSystem from a URL, `customHeaders` and KEDA's `authModes`. A URL with a query is refused."""
    system = _url(trigger, url_keys, order)
    modes = trigger.items("authModes", "authMode", order=METADATA_AUTH)
    if not set(modes) <= set(_MODES):
        trigger.refuse("authModes", f"each must be one of {', '.join(_MODES)}")
    if len({"bearer", "basic", "oauth"} & set(modes)) > 1:
        trigger.refuse("authModes", "give only one of bearer, basic and oauth")
    if "bearer" in modes:
        system["bearerToken"] = trigger.secret("bearerToken", "token") or trigger.missing("bearerToken")
    if "basic" in modes:
        system["basicAuth"] = user_and_password(trigger)
    if "oauth" in modes:
        system["oauth"] = oauth_client(trigger)
    headers = _custom_headers(trigger)
    if "custom" in modes:
        secret = trigger.secret("customAuthValue") or trigger.missing("customAuthValue")
        headers.append({"name": trigger.required("customAuthHeader", order=AUTH), **secret})
    if "apiKey" in modes:
        if trigger.choice("method", among=("header", "query"), order=METADATA_AUTH) == "query":
            trigger.refuse("method", "Weir sends a key only in a header")
        secret = trigger.secret("apiKey", order=METADATA_AUTH) or trigger.missing("apiKey")
        headers.append({"name": trigger.text("keyParamName", order=METADATA_AUTH, default="X-API-KEY"), **secret})
    if system.get("url", "").startswith("http://"):
        trigger.drop("ca", "cert", "key", "unsafeSsl", why="the URL is not https")
    elif "tls" in modes:
        system["tls"] = tls(trigger) or trigger.missing("cert")
    else:
        verified(trigger)
        system["tls"] = {"ca": ca} if (ca := trigger.value("ca")) else None
    return system | {"headers": headers or None}


def _url(trigger: Trigger, keys: tuple[str, ...], order: Order) -> Json:
    given = trigger.find(*keys, order=order)
    if not given or not given.text or (given.reference and "@" not in given.text):
        return trigger.address("url", *keys, order=order)
    try:
        url = urlsplit(given.text)
    except ValueError:
        trigger.refuse(keys[0], "is not a URL")
    if url.scheme not in ("http", "https") or url.query or url.fragment or "@" in url.path:
        trigger.refuse(keys[0], "must be an http or https URL with no query")
    system: Json = {"url": f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"}
    if "@" in url.netloc:
        if not url.username or not url.password:  # then the one part is a token
            trigger.refuse(keys[0], "the login in it needs both a user and a password")
        password = trigger.conceal("password", given, "the URL's password")
        system["basicAuth"] = {"username": {"value": unquote(url.username)}, "password": password}
    return system


def _custom_headers(trigger: Trigger) -> list[Json]:
    given = trigger.find("customHeaders")
    if given is None:
        return []
    headers = trigger.pairs("customHeaders")
    for name in [name for name in headers if name.lower() in _OWN_HEADERS]:
        trigger.drop("customHeaders", why=f"the header {name} is Weir's to set")
        del headers[name]
    return [
        {"name": name}
        | ({"value": text} if name.lower() in _PLAIN_HEADERS else trigger.conceal(name, given, f"the header {name}"))
        for name, text in sorted(headers.items())
    ]


def oauth_client(trigger: Trigger) -> Json:
    trigger.lose("endpointParams", why="Weir sends the token endpoint no further parameters")
    return {
        "tokenUrl": trigger.required("oauthTokenURI", order=AUTH),
        "clientId": trigger.value("clientID") or trigger.missing("clientID"),
        "clientSecret": trigger.secret("clientSecret") or trigger.missing("clientSecret"),
        "scopes": trigger.items("scopes", "scope", order=AUTH) or None,
    }


def aws(trigger: Trigger) -> Json:
    """A Weir Aws: the region, with static keys or with the adapter's own identity."""
    login: Json = {"region": trigger.required("awsRegion", order=METADATA_AUTH)}
    provider, owner = trigger.identity("provider"), "pod"
    if provider == "aws":
        trigger.find("identityOwner")  # KEDA then heeds only that of podIdentity
    else:
        owner = trigger.choice("identityOwner", among=("pod", "operator"))
    if provider not in ("", "none", "aws", "aws-eks"):
        trigger.refuse("provider", "is not an AWS identity")
    of_workload = trigger.identity("identityOwner") == "workload" or (provider == "aws-eks" and owner == "pod")
    role = trigger.identity("roleArn") or trigger.text("awsRoleArn", order=AUTH)
    if of_workload and not role:
        trigger.refuse("provider", "the role is the workload's own; name it, with provider aws and roleArn")
    if provider == "aws" or owner == "operator" or role:
        trigger.drop(*_AWS_KEYS, "awsSecretAccessKey", "awsSessionToken", why="the pod's identity comes first")
        trigger.needs_cluster_connection("the login is the pod's AWS identity: give Weir's adapter what KEDA has")
        assumed = role if provider == "aws" or owner == "pod" else ""
        return login | {"roleArn": assumed or None, "externalId": trigger.identity("externalID") or None}
    if trigger.find("awsSessionToken", order=AUTH):
        trigger.refuse("awsSessionToken", "Weir takes no session token; use lasting keys, or a role")
    key_id = trigger.value(*_AWS_KEYS, order=("auth", "metadata", "env")) or trigger.missing("awsAccessKeyID")
    secret = trigger.secret("awsSecretAccessKey", order=("auth", "env")) or trigger.missing("awsSecretAccessKey")
    return login | {"accessKeyId": key_id, "secretAccessKey": secret}
