"""Every Redis client verifies the certificate of a `rediss://` server."""

import json
import signal
import socket
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.host import services, sites
from tests.host.processes import Host, Process
from tests.servers import free_port

pytestmark = sites.in_sqlite_pass

USE_EVERY_CLIENT = """
import json, uuid
from django.conf import settings
from loopsite.celery import app
from loopsite.host import health
from loopsite.identity import rate_limits

def can_publish():
    try:
        app.send_task("example", queue="example", ignore_result=True)
    except Exception as error:
        assert "CERTIFICATE_VERIFY_FAILED" in str(error), error
        return False
    return True

counter = rate_limits.RedisCounter(settings.REDIS_URL)
print(json.dumps({
    "broker": can_publish(),
    "health": health.checks()["redis"],
    "rate_limit": counter.count(0, str(uuid.uuid4())) == 1,
}))
"""


def write_self_signed_certificate(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    path.write_bytes(
        certificate.public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


def is_listening(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    directory, port = tmp_path_factory.mktemp("redis"), free_port()
    certificate_path = directory / "server.pem"
    write_self_signed_certificate(certificate_path)
    command = ["redis-server", "--bind", "127.0.0.1", "--port", "0", "--tls-port", str(port)]
    command += ["--tls-cert-file", certificate_path, "--tls-key-file", certificate_path]
    command += ["--tls-auth-clients", "no", "--save", ""]
    process = Process(command, directory / "redis.log", stop_signal=signal.SIGKILL, cwd=directory)
    with services.running(process):
        process.wait_for(lambda: is_listening(port))
        yield SimpleNamespace(port=port, certificate_path=certificate_path)


@pytest.mark.parametrize(
    ("host_name", "query", "expected"),
    [
        ("localhost", "", False),
        ("localhost", "?ssl_ca_certs={}", True),
        ("127.0.0.1", "?ssl_ca_certs={}", False),
    ],
    ids=["unknown_authority", "trusted", "wrong_host_name"],
)
def test_clients_connect_only_to_a_trusted_server(tmp_path, tls_redis, host_name, query, expected):
    url = f"rediss://{host_name}:{tls_redis.port}/0{query.format(tls_redis.certificate_path)}"

    output = Host(tmp_path / "home", LOOPSITE_REDIS_URL=url).python(USE_EVERY_CLIENT)

    assert json.loads(output) == dict.fromkeys(["broker", "health", "rate_limit"], expected)


@pytest.mark.parametrize("option", ["ssl_cert_reqs=none", "ssl_check_hostname=false"])
def test_an_option_that_disables_verification_is_rejected(tmp_path, tls_redis, option):
    url = f"rediss://:hunter2@localhost:{tls_redis.port}/0?{option}"

    message = Host(tmp_path / "home", LOOPSITE_REDIS_URL=url).refused("migrate")

    assert option in message
    assert "hunter2" not in message


def test_inherited_celery_variables_are_ignored(tmp_path, tls_redis):
    other_url = f"redis://127.0.0.1:{tls_redis.port}/1"
    names = ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND")
    host = Host(
        tmp_path / "home",
        LOOPSITE_REDIS_URL=(
            f"rediss://localhost:{tls_redis.port}/0?ssl_ca_certs={tls_redis.certificate_path}"
        ),
        CELERY_LOADER="another_project.Loader",
        **{f"CELERY_{name}": other_url for name in names},
    )

    assert json.loads(host.python(USE_EVERY_CLIENT))["broker"]
