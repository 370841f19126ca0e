"""Writes a container image that has schedcheck, the libraries that it loads, and nothing else.

    image.py PROGRAM OUTPUT

The output is an archive for `docker load`, `podman load` or `ctr images import`.
"""

import hashlib
import io
import json
import platform
import re
import subprocess
import sys
import tarfile
from pathlib import Path

PROGRAM = "usr/bin/schedcheck"


def archive(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes, since nothing has an owner or a time."""
    output = io.BytesIO()
    folders = {str(parent) for name in files for parent in Path(name).parents} - {"."}
    with tarfile.open(fileobj=output, mode="w") as tar:
        for name in sorted({*files, *folders}):
            entry = tarfile.TarInfo(name)
            entry.mode = 0o755
            entry.type = tarfile.DIRTYPE if name in folders else tarfile.REGTYPE
            entry.size = len(files.get(name, b""))
            tar.addfile(entry, io.BytesIO(files.get(name, b"")))
    return output.getvalue()


def main() -> None:
    program, output = sys.argv[1:]
    loaded = subprocess.check_output(["ldd", program], text=True)
    files = {path.lstrip("/"): Path(path).read_bytes()
             for path in re.findall(r"(/\S+) \(0x", loaded)}
    layer = archive({**files, PROGRAM: Path(program).read_bytes()})
    version = subprocess.check_output([program, "--version"], text=True).split()[-1]
    config = {"architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
              "os": "linux",
              "config": {"Entrypoint": ["/" + PROGRAM], "Env": ["PATH=/usr/bin"], "User": "65532"},
              "rootfs": {"type": "layers",
                         "diff_ids": ["sha256:" + hashlib.sha256(layer).hexdigest()]}}
    manifest = [{"Config": "config.json", "RepoTags": [f"schedcheck:{version}"],
                 "Layers": ["layer.tar"]}]
    Path(output).write_bytes(archive({"layer.tar": layer,
                                      "config.json": json.dumps(config).encode(),
                                      "manifest.json": json.dumps(manifest).encode()}))


if __name__ == "__main__":
    main()
