"""When things happen in Kubernetes, as a watch sees them."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor


@contextlib.contextmanager
def first_seen(rig, kind, namespace, count, wanted=lambda _: True):
    """Gives {name: monotonic time} of the objects that come to be `wanted`. The block ends once there are `count`."""
    path, seen = rig.kube.path(kind, None, namespace), {}
    version = rig.kube.call("GET", f"{path}?limit=1")["metadata"]["resourceVersion"]

    def watch():
        for event in rig.kube.web.stream(f"{path}?watch=true&timeoutSeconds=180&resourceVersion={version}", 180):
            if wanted(event["object"]):
                seen.setdefault(event["object"]["metadata"]["name"], time.monotonic())
            if len(seen) == count:
                return
        raise TimeoutError(f"only {len(seen)} of {count} {kind}s got there")

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        yield seen
        watching.result()
