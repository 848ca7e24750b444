import ssl
import subprocess

import pytest
from aiohttp import web

from gugabobo.sandbox.remotes import Origin, Remote, RemoteAway
from tests.ports import free_port

PREPARE = """
git init -q -b main work
git -C work -c user.name=a -c user.email=a@a commit -q --allow-empty -m a
git clone -q --bare work served/r.git && git -C served/r.git update-server-info
openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1 \\
    -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1
git -C work rev-parse HEAD
"""


async def test_git_trusts_the_authority_that_ssl_cert_file_names(tmp_path, monkeypatch):
    head = subprocess.check_output(["sh", "-ec", PREPARE], cwd=tmp_path, text=True).strip()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    (app := web.Application()).router.add_static("/", tmp_path / "served")
    await (server := web.AppRunner(app)).setup()
    await web.TCPSite(server, "127.0.0.1", port := free_port(), ssl_context=tls).start()
    origin = Origin(Remote(f"https://127.0.0.1:{port}/r.git"), tmp_path / "cache")
    monkeypatch.delenv("GIT_SSL_CAINFO", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    try:
        with pytest.raises(RemoteAway, match="certificate"):
            await origin.fetch("main")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        assert await origin.fetch("main") == head
    finally:
        await server.cleanup()
