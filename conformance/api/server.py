"""Runs etcd and a kube-apiserver with default admission for the duration of a `with` block."""
import contextlib
import http.client
import json
import pathlib
import secrets
import socket
import ssl
import subprocess
import tempfile
import time

HOST = "127.0.0.1"


def wait_until(what, is_done, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"timed out waiting for {what}")
        time.sleep(0.05)


def path_of(manifest):
    """Returns the path of the collection that an object of a built-in kind belongs to."""
    kind, version = manifest["kind"], manifest["apiVersion"]
    is_global = kind in {"Node", "Namespace", "PersistentVolume", "PriorityClass", "RuntimeClass",
                         "StorageClass", "CSINode", "VolumeAttachment"}
    scope = "" if is_global else "/namespaces/" + manifest["metadata"]["namespace"]
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{plural}"


class Client:
    def __init__(self, port, certificate, token):
        context = ssl.create_default_context(cafile=certificate)
        self.connection = http.client.HTTPSConnection(HOST, port, context=context, timeout=60)
        self.token = token

    def send(self, method, path, body=None):
        """Returns whether the call succeeded, and the reply."""
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        self.connection.request(method, path, None if body is None else json.dumps(body),
                                {"Content-Type": media, "Authorization": f"Bearer {self.token}"})
        reply = self.connection.getresponse()
        text = reply.read().decode()
        return reply.status < 300, json.loads(text) if text.startswith("{") else {"message": text}

    def create(self, manifest):
        is_created, reply = self.send("POST", path_of(manifest), manifest)
        assert is_created, (manifest, reply)
        return reply

    def dry_run(self, method, path, body):
        return self.send(method, path + "?dryRun=All&fieldValidation=Strict", body)

    def write_kubeconfig(self, folder):
        cluster = {"server": f"https://{HOST}:{self.connection.port}",
                   "insecure-skip-tls-verify": True}
        pathlib.Path(folder, "kubeconfig").write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}))

    def answers(self, path):
        try:
            return self.send("GET", path)[0]
        except OSError:
            self.connection.close()
            return False


@contextlib.contextmanager
def process(command, folder):
    log = folder / (command[0].name + ".log")
    with log.open("w") as output:
        child = subprocess.Popen(command, cwd=folder, env={"HOME": folder}, stdout=output,
                                 stderr=output, stdin=subprocess.DEVNULL)

    def running_log():
        assert child.poll() is None, log.read_text()[-2000:]
        return log.read_text()

    try:
        yield running_log
    finally:
        child.kill()
        child.wait()


@contextlib.contextmanager
def api_server(binaries):
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = pathlib.Path(name)
        token = secrets.token_hex(16)
        (folder / "tokens.csv").write_text(f"{token},test,test,system:masters\n")
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj", "/CN=test",
                        "-addext", f"subjectAltName=IP:{HOST}", "-keyout", "key.pem", "-out",
                        "cert.pem"], cwd=folder, check=True, capture_output=True)
        # These are Unix sockets in the folder. etcd requires their names to have the form
        # host:port.
        clients, peers = "unix://etcd:1", "unix://etcd:2"
        etcd_log = stack.enter_context(process([
            binaries / "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--heartbeat-interval=10",
            "--election-timeout=100", f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}", f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}", f"--initial-cluster=default={peers}"],
            folder))
        wait_until("etcd", lambda: "ready to serve client" in etcd_log())
        with socket.socket() as probe:
            probe.bind((HOST, 0))
            port = probe.getsockname()[1]
        # Every installer passes --allow-privileged, so schedcheck assumes it.
        log = stack.enter_context(process([
            binaries / "kube-apiserver", f"--etcd-servers={clients}", f"--bind-address={HOST}",
            f"--advertise-address={HOST}", f"--secure-port={port}", "--allow-privileged",
            "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/16",
            "--tls-cert-file=cert.pem", "--tls-private-key-file=key.pem",
            "--service-account-key-file=cert.pem", "--service-account-signing-key-file=key.pem",
            "--service-account-issuer=test", "--token-auth-file=tokens.csv",
            "--authorization-mode=AlwaysAllow"], folder))
        client = Client(port, folder / "cert.pem", token)
        wait_until("kube-apiserver", lambda: log() and client.answers("/readyz"))
        yield client
