"""A node with one contract, which misbehaves as the first part of a request's path says.

It prints the port that it listens on.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

BLOCK = {"number": "0x2", "timestamp": "0x9", "gasLimit": "0xffffff", "hash": "0x" + "ab" * 32,
         "excessBlobGas": "0x1000000"}
RESULTS: dict[str, Any] = {
    "eth_chainId": "0x309",
    "web3_clientVersion": "mock",
    "eth_getBlockByNumber": BLOCK,
    "eth_feeHistory": {"baseFeePerBlobGas": ["0x7", "0x8"]},
    "eth_getTransactionCount": "0x0",
    "eth_getBalance": "0x0",
    "eth_getStorageAt": "0x2a",
}
READER = "0x5f35545f5260205ff3"
BAD_SLOTS: dict[str, dict[str, Any]] = {
    "null": {"result": None},
    "text": {"result": "0xnot a number"},
    "long": {"result": "0x1" + "00" * 32},
    "stranger": {"result": "0x2a", "id": 0},
}


class Node(BaseHTTPRequestHandler):
    refusals = 0

    def send(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        manner, method = self.path.split("/")[1], request["method"]
        answer = {"jsonrpc": "2.0", "id": request["id"], "result": RESULTS.get(method)}
        if method == "eth_getCode":
            answer["result"] = READER if request["params"][0].endswith("c0de00") else "0x"
        if method == "eth_feeHistory" and manner == "feeless":
            answer["result"] = None
        if manner == "html":
            return self.send(200, "<html>")
        if method == "eth_getStorageAt":
            answer.update(BAD_SLOTS.get(manner, {}))
            if manner == "echo":
                answer["error"] = {"code": -32000, "message": "no plan for " + self.path}
            if manner == "busy":
                Node.refusals += 1
                if Node.refusals == 1:
                    return self.send(429, "slow down")
                if Node.refusals == 2:
                    answer["error"] = {"code": -32005, "message": "over the limit"}
        return self.send(200, json.dumps(answer))

    def log_message(self, *_: Any) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Node)
print(f"Listening on 127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
