"""A KEDA trigger as a mapping gets it: its settings, and the logins that triggers have in common."""

from urllib.parse import parse_qsl, unquote, urlsplit

from weir_core.resources.declaration import ANYWHERE, AUTH, AUTH_ENV, METADATA, METADATA_AUTH, Json, Order
from weir_core.sources.keda.settings import Settings

# Any other header that is written in clear text is taken for a secret.
_PLAIN_HEADERS = ("x-scope-orgid", "thanos-tenant", "accountid", "projectid", "accept", "user-agent")
_OWN_HEADERS = ("connection", "content-length", "content-type", "transfer-encoding", "upgrade")
_MODES = ("apiKey", "basic", "bearer", "custom", "oauth", "tls")
_AWS_KEYS = ("awsAccessKeyID", "awsAccessKeyId")


class Trigger(Settings):
    def verified(self, key: str = "unsafeSsl") -> None:
        """Report a trigger that turns verification off."""
        if self.flag(key, order=METADATA_AUTH):
            self.lose(key, why="Weir always verifies TLS; give the server's CA as the Connection's tls.ca")

    def tls(self, ca: str = "ca", cert: str = "cert", key: str = "key", order: Order = AUTH) -> Json:
        """A Weir Tls, which is `{}` for the system's roots. Whether TLS is on is for the mapping to say."""
        self.verified()
        self.lose("keyPassword", why="Weir takes only an unencrypted key; decrypt the one in the Secret")
        parts = {
            "ca": self.value(ca, order=order),
            "cert": self.value(cert, order=order),
            "key": self.secret(key, order=order),
        }
        return {name: part for name, part in parts.items() if part}

    def tls_if_enabled(self, *also_dropped: str, order: Order = AUTH) -> Json | None:
        """By KEDA's `tls: enable`."""
        if self.choice("tls", among=("disable", "enable"), order=order) == "enable":
            return self.tls()
        self.drop("ca", "cert", "key", "keyPassword", *also_dropped, why="tls is not enabled")
        return None

    def drop_timeout(self) -> None:
        self.drop("timeout", why="a read may take the Connection's refreshInterval, and at least 5s")

    def user_and_password(self, order: Order = AUTH) -> Json:
        """Both are required."""
        return {
            "username": self.value("username", order=order) or self.missing("username"),
            "password": self.secret("password", order=order) or self.missing("password"),
        }

    def http_system(self, *url_keys: str, order: Order = METADATA) -> Json:
        """A Weir HttpSystem from a URL, `customHeaders` and KEDA's `authModes`. A URL with a query is refused."""
        system = self._url(url_keys, order)
        modes = self.items("authModes", "authMode", order=METADATA_AUTH)
        if not set(modes) <= set(_MODES):
            self.refuse("authModes", f"each must be one of {', '.join(_MODES)}")
        if len({"bearer", "basic", "oauth"} & set(modes)) > 1:
            self.refuse("authModes", "give only one of bearer, basic and oauth")
        if "bearer" in modes:
            system["bearerToken"] = self.secret("bearerToken", "token") or self.missing("bearerToken")
        if "basic" in modes:
            system["basicAuth"] = self.user_and_password()
        if "oauth" in modes:
            system["oauth"] = self.oauth_client()
        headers = self._custom_headers()
        if "custom" in modes:
            secret = self.secret("customAuthValue") or self.missing("customAuthValue")
            headers.append({"name": self.required("customAuthHeader", order=AUTH), **secret})
        if "apiKey" in modes:
            if self.choice("method", among=("header", "query"), order=METADATA_AUTH) == "query":
                self.refuse("method", "Weir sends a key only in a header")
            secret = self.secret("apiKey", order=METADATA_AUTH) or self.missing("apiKey")
            headers.append({"name": self.text("keyParamName", order=METADATA_AUTH, default="X-API-KEY"), **secret})
        if system.get("url", "").startswith("http://"):
            self.drop("ca", "cert", "key", "unsafeSsl", why="the URL is not https")
        elif "tls" in modes:
            system["tls"] = self.tls() or self.missing("cert")
        else:
            self.verified()
            system["tls"] = {"ca": ca} if (ca := self.value("ca")) else None
        return system | {"headers": headers or None}

    def _url(self, keys: tuple[str, ...], order: Order) -> Json:
        given = self.find(*keys, order=order)
        if not given or not given.text or (given.reference and "@" not in given.text):
            return self.address("url", *keys, order=order)
        try:
            url = urlsplit(given.text)
        except ValueError:
            self.refuse(keys[0], "is not a URL")
        if url.scheme not in ("http", "https") or url.query or url.fragment or "@" in url.path:
            self.refuse(keys[0], "must be an http or https URL with no query")
        system: Json = {"url": f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"}
        if "@" in url.netloc:
            if not url.username or not url.password:  # then the one part is a token
                self.refuse(keys[0], "the login in it needs both a user and a password")
            password = self.conceal("password", given, "the URL's password", unquote(url.password))
            system["basicAuth"] = {"username": {"value": unquote(url.username)}, "password": password}
        return system

    def _custom_headers(self) -> list[Json]:
        given = self.find("customHeaders")
        if given is None:
            return []
        headers = self.pairs("customHeaders")
        for name in [name for name in headers if name.lower() in _OWN_HEADERS]:
            self.drop("customHeaders", why=f"the header {name} is Weir's to set")
            del headers[name]
        return [
            {"name": name}
            | (
                {"value": text}
                if name.lower() in _PLAIN_HEADERS
                else self.conceal(name, given, f"the header {name}", text)
            )
            for name, text in sorted(headers.items())
        ]

    def oauth_client(self) -> Json:
        parameters = dict(parse_qsl(self.text("endpointParams", order=AUTH)))
        if parameters.keys() - {"audience"}:
            self.lose("endpointParams", why="of the token endpoint's further parameters, Weir sends only audience")
        return {
            "tokenUrl": self.required("oauthTokenURI", order=AUTH),
            "clientId": self.value("clientID") or self.missing("clientID"),
            "clientSecret": self.secret("clientSecret") or self.missing("clientSecret"),
            "scopes": self.items("scopes", "scope", order=AUTH) or None,
            "audience": parameters.get("audience"),
        }

    def aws_login(self) -> Json:
        """A Weir Aws: the region, with static keys or with the adapter's own identity."""
        login: Json = {"region": self.required("awsRegion", order=METADATA_AUTH)}
        provider, owner = self.identity("provider"), "pod"
        if provider == "aws":
            self.find("identityOwner")  # KEDA then heeds only that of podIdentity
        else:
            owner = self.choice("identityOwner", among=("pod", "operator"))
        if provider not in ("", "none", "aws", "aws-eks"):
            self.refuse("provider", "is not an AWS identity")
        of_workload = self.identity("identityOwner") == "workload" or (provider == "aws-eks" and owner == "pod")
        role = self.identity("roleArn") or self.text("awsRoleArn", order=AUTH)
        if of_workload and not role:
            self.refuse("provider", "the role is the workload's own; name it, with provider aws and roleArn")
        if provider == "aws" or owner == "operator" or role:
            self.drop(*_AWS_KEYS, "awsSecretAccessKey", "awsSessionToken", why="the pod's identity comes first")
            self.needs_cluster_connection("the login is the pod's AWS identity: give Weir's adapter what KEDA has")
            assumed = role if provider == "aws" or owner == "pod" else ""
            return login | {"roleArn": assumed or None, "externalId": self.identity("externalID") or None}
        key_id = self.value(*_AWS_KEYS, order=ANYWHERE) or self.missing("awsAccessKeyID")
        secret = self.secret("awsSecretAccessKey", order=AUTH_ENV) or self.missing("awsSecretAccessKey")
        return login | {
            "accessKeyId": key_id,
            "secretAccessKey": secret,
            "sessionToken": self.secret("awsSessionToken"),
        }
