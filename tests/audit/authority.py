"""A real RFC 3161 authority on loopback, made with `openssl ts`. Like public ones, it embeds its root in each token."""

import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SETTINGS = """
[tsa]
default_tsa = authority
[authority]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = {digests}
ess_cert_id_alg = sha256
[signer]
extendedKeyUsage = critical,timeStamping
basicConstraints = critical,CA:FALSE
"""


class Authority:
    def __init__(self, folder, digests="sha256"):
        self.folder, self.root = folder, folder / "root.pem"
        (folder / "tsa.cnf").write_text(SETTINGS.format(digests=digests))
        (folder / "serial").write_text("01")
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        self.openssl(f"req -x509 {key} -keyout root.key -out root.pem -subj /CN=Root -days 2")
        self.openssl(f"req {key} -keyout signer.key -out signer.csr -subj /CN=Signer")
        self.openssl(
            "x509 -req -in signer.csr -CA root.pem -CAkey root.key -CAcreateserial -days 2 -out signer.pem "
            "-extfile tsa.cnf -extensions signer"
        )

    def openssl(self, command):
        return subprocess.run(["openssl", *command.split()], cwd=self.folder, check=True, capture_output=True).stdout

    def reply(self, query):
        (self.folder / "query.tsq").write_bytes(query)
        return 200, self.openssl("ts -reply -config tsa.cnf -queryfile query.tsq -chain root.pem")


@contextmanager
def serving(reply):
    """Gives the address of a server at which `reply` turns each request's body into a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            if answer := reply(self.rfile.read(int(self.headers["Content-Length"]))):
                self.send_response(answer[0])
                self.send_header("Location", self.path)
                self.end_headers()
                self.wfile.write(answer[1])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/stamp?key=private"
        finally:
            server.shutdown()
