import base64
import hashlib
import json
import re
import time

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.metrics_adapter.sources.cases import CANARY, PASSWORD, secret
from tests.metrics_adapter.sources.vendor_apis import HttpApi, VendorCase

_INSTALLATION_TOKEN = f"ghs_{CANARY}"


def _pem(key):
    plain = serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, plain).decode()


class GithubApi(HttpApi):
    """`data` holds each owner's repositories. One is a list of runs, and a run is a list of jobs."""

    def __init__(self, service):
        super().__init__(service)
        self.key, self.other_key = (rsa.generate_private_key(65537, 2048) for _ in range(2))
        self.charged = []
        """The paths that counted against the quota."""

    def _token(self, request):
        signed, _, signature = request.headers["Authorization"].removeprefix("Bearer ").rpartition(".")
        proof, claims = (base64.urlsafe_b64decode(part + "==") for part in (signature, signed.split(".")[1]))
        try:
            self.key.public_key().verify(proof, signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        except InvalidSignature:
            return 401, {"message": "A JSON web token could not be decoded"}
        claims = json.loads(claims)
        assert claims["iss"] == "7"
        assert claims["iat"] <= time.time() < claims["exp"] <= time.time() + 600
        return 201, {"token": _INSTALLATION_TOKEN, "expires_at": "2100-01-01T00:00:00Z"}

    def _list(self, request):
        """The key that the items are under, and all of them. Raises KeyError."""
        if found := re.fullmatch(r"/orgs/(\w+)/repos", request.path):
            return None, [{"name": name, "archived": name.startswith("old")} for name in self.data[found[1]]]
        owner, name, run = re.fullmatch(r"/repos/([-\w]+)/([-\w]+)/actions/runs(?:/(\d+)/jobs)?", request.path).groups()
        runs = self.data[owner][name]
        if runs is None:  # Actions are off, or it has just been deleted
            raise KeyError
        if run:
            return "jobs", [{"status": status, "labels": labels} for status, labels in runs[int(run) - 1]]
        # A run with jobs of both kinds is in both lists, as one is that starts between two requests.
        wanted = [at for at, jobs in enumerate(runs, 1) if any(status == request.query["status"] for status, _ in jobs)]
        return "workflow_runs", [{"id": at} for at in wanted]

    def answer(self, request):
        if (request.method, request.path) == ("POST", "/app/installations/8/access_tokens"):
            return self._token(request)
        if request.headers["Authorization"] not in (f"Bearer {PASSWORD}", f"Bearer {_INSTALLATION_TOKEN}"):
            return 401, {"message": "Bad credentials"}
        quota = {"X-RateLimit-Remaining": 4999, "X-RateLimit-Reset": int(time.time()) + 1800}
        if "/spent/" in request.path:
            return 403, {"message": "API rate limit exceeded"}, quota | {"X-RateLimit-Remaining": 0}
        if "/hasty/" in request.path:
            return 403, {"message": "You have exceeded a secondary rate limit."}, quota
        try:
            key, items = self._list(request)
        except KeyError:
            return 404, {"message": "Not Found"}, quota
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        shown = items[(page - 1) * size : page * size]
        body = json.dumps({"total_count": len(items), key: shown} if key else shown)
        etag = f'W/"{hashlib.sha256(body.encode()).hexdigest()}"'
        if request.headers["If-None-Match"] == etag:
            return 304, "", quota
        self.charged.append(request.path)
        return 200, body, quota | {"ETag": etag}


class GithubByToken(VendorCase):
    source, stand_in = "githubRunner", GithubApi

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "bearerToken": secret("password")}

    def filled(self, count):
        own = [("queued", ["Self-Hosted", "GPU"])] * count
        others = [("queued", ["ubuntu-latest"]), ("completed", ["gpu"]), ("in_progress", ["gpu", "arm"])]
        return {"owner": self.api.put({"shop": [own + others], "idle": [], "off": None}), "labels": ["gpu"]}


class GithubByApp(GithubByToken):
    def connection(self, host, port):
        app = {"id": {"value": "7"}, "installationId": {"value": "8"}, "privateKey": secret("key")}
        return {"url": f"http://{host}:{port}", "app": app}

    def secrets_for(self, host, port):
        return {"key": _pem(self.api.key)}

    def wrong_secrets(self, host, port):
        return {"key": _pem(self.api.other_key)}
