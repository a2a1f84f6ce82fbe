"""Stand-ins for IBM MQ's REST API and Solace's SEMP v2: `python broker_stand_ins.py PASSWORD PORT STANDBY_PORT`.

A queue is a file in the folder `queues`, which holds its depth. On the second port the Message VPN is on standby.
"""

import base64
import json
import sys
import threading
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit


def depths():
    return {unquote(path.name): int(path.read_text()) for path in Path("queues").iterdir()}


def mq_error(status, code):
    return status, {"error": [{"type": "rest", "msgId": code, "message": f"{code}: canary"}]}


def mqsc(path, headers, command):
    if "ibm-mq-rest-csrf-token" not in headers:
        return mq_error(403, "MQWB0100E")
    if path != "/ibmmq/rest/v2/admin/action/qmgr/QM1/mqsc":
        return mq_error(404, "MQWB0009E")
    if [command.get(key) for key in ("type", "command", "qualifier")] != ["runCommandJSON", "display", "qlocal"]:
        return mq_error(400, "MQWB0120E")
    responses = [
        {"completionCode": 2, "reasonCode": 2035, "message": ["AMQ8135E: Not authorized."]}
        if name.endswith("CLOSED")
        else {"completionCode": 0, "reasonCode": 0, "parameters": {"queue": name, "type": "QLOCAL", "curdepth": depth}}
        for name, depth in depths().items()
        if fnmatchcase(name, command["name"])
    ] or [{"completionCode": 2, "reasonCode": 2085, "message": ["AMQ8147E: IBM MQ object canary not found."]}]
    failed = any(each["completionCode"] for each in responses)
    return 200, {"commandResponse": responses, "overallCompletionCode": 2 * failed, "overallReasonCode": 3008 * failed}


def semp(url, state):
    selected = ",".join(parse_qs(url.query)["select"]).split(",")
    match [unquote(step) for step in url.path.removeprefix("/SEMP/v2/monitor/msgVpns/").split("/")]:
        case ["shop"]:
            parts = {"data": {"state": state}}
        case ["shop", "queues", name] if name in depths():
            count = depths()[name] if state == "up" else 0
            data = {"msgSpoolUsage": 1000 * count, "averageRxMsgRate": count // 10, "txUnackedMsgCount": min(count, 2)}
            parts = {"data": data, "collections": {"msgs": {"count": count}}}
        case _:
            error = {"code": 6, "description": "Could not find match for canary", "status": "NOT_FOUND"}
            return 400, {"meta": {"error": error, "responseCode": 400}}
    kept = {part: {key: fields[key] for key in fields if key in selected} for part, fields in parts.items()}
    return 200, kept | {"meta": {"responseCode": 200}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.answer(*semp(urlsplit(self.path), self.server.state))

    def do_POST(self):
        self.answer(*mqsc(self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))

    def answer(self, status, document):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(f"weir:{sys.argv[1]}".encode()).decode():
            status, document = 401, {}
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    for port, state in zip(sys.argv[2:], ("up", "standby"), strict=True):
        server = ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
        server.state = state
        threading.Thread(target=server.serve_forever).start()
    threading.Event().wait()
