"""Names resolve by a table here, and every connection goes to the test's own loopback server."""

import ssl
from datetime import UTC, datetime, timedelta

import httpcore2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from egobench.chat import EndpointError
from sim_worker.gateway import check_address, parse_allowed
from sim_worker.gateway.sockets import Network
from sim_worker.gateway.transport import tls_context
from sim_worker.messages import AddressPolicy, Endpoint
from taskpacks.errors import InputError
from tests.sim_worker.gateway.calling import HELLO, model_at
from tests.sim_worker.gateway.fake_endpoint import PROVIDERS, Error, FakeEndpoint, Raw

PUBLIC = "93.184.216.34"
NOT_PUBLIC = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.9"),
    *("100.64.0.1", "192.0.0.9", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
    *("::1", "::", "fe80::1", "fc00::1", "fec0::1", "ff02::1", "::ffff:10.1.2.3"),
    *("::ffff:127.0.0.1", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::1"),
]


class Wiring:
    """Each look-up takes the next answer. Whatever is dialled, `fake` picks up."""

    def __init__(self, fake, *answers):
        self.fake, self.answers, self.dialled = fake, list(answers), []

    def resolve(self, host, port):
        return self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]

    def connect(self, address, port, timeout):
        self.dialled.append((address, port))
        return httpcore2.SyncBackend().connect_tcp("127.0.0.1", self.fake.port, timeout)

    def ask(self, url, provider="http-json", **policy):
        endpoint = self.fake.endpoint(provider, base_url=url)
        network = Network(self.resolve, self.connect)
        return model_at(endpoint, AddressPolicy(**policy), network=network).complete(HELLO).text


@pytest.fixture
def secure(tmp_path, monkeypatch):
    """An endpoint with a trusted certificate for models.example."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=models.example"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("models.example")]), False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    path.write_bytes(
        certificate.public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    tls_context.cache_clear()
    with FakeEndpoint(["Hi."], tls=context) as fake:
        yield fake
    tls_context.cache_clear()


def test_a_public_name_is_reached_over_https_at_the_address_that_was_checked(secure):
    wiring = Wiring(secure, ["10.1.2.3", PUBLIC])

    assert wiring.ask("https://models.example/generate") == "Hi."
    assert wiring.dialled == [(PUBLIC, 443)]
    assert secure.calls[0].headers["host"] == "models.example"


def test_a_certificate_for_another_name_is_refused_at_once(secure):
    wiring = Wiring(secure, [PUBLIC])

    with pytest.raises(EndpointError, match="valid certificate"):
        wiring.ask("https://other.example/generate")

    assert (len(wiring.dialled), secure.calls) == (1, [])


def test_a_name_that_turns_inward_between_tries_is_refused(secure):
    secure.answers = [Error(503), "Hi."]
    wiring = Wiring(secure, [PUBLIC], ["10.1.2.3"])

    with pytest.raises(EndpointError, match="not a public address"):
        wiring.ask("https://models.example/generate")

    assert wiring.dialled == [(PUBLIC, 443)]


def test_a_name_for_any_address_that_is_not_public_is_refused_unopened(fake):
    for address in NOT_PUBLIC:
        wiring = Wiring(fake, [address])

        with pytest.raises(EndpointError, match="EGOBOARD_ALLOWED_ENDPOINTS") as refusal:
            wiring.ask("https://models.example/generate")

        assert wiring.dialled == []
        assert address not in str(refusal.value)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_provider_passes_the_guard(fake, provider):
    wiring = Wiring(fake, ["10.1.2.3"])

    with pytest.raises(EndpointError, match="not a public address"):
        wiring.ask("https://models.example/v1", provider)

    assert wiring.dialled == []


@pytest.mark.parametrize(
    ("allowed", "reached"),
    [
        ("vllm.lab", True),
        ("VLLM.lab:8000", True),
        ("10.1.2.3", True),
        ("10.1.2.3:8000", True),
        ("other.lab, 10.1.0.0/16", True),
        ("", False),
        ("vllm.lab:9000", False),
        ("lab", False),
        ("10.2.0.0/16 [fc00::1]:8000", False),
    ],
)
def test_the_operator_may_allow_a_labs_own_servers(fake, allowed, reached):
    wiring = Wiring(fake, ["10.1.2.3"])
    url, entries = "http://vllm.lab:8000/generate", parse_allowed(allowed)

    if reached:
        assert wiring.ask(url, allowed=entries) == "Hi."
    else:
        with pytest.raises(EndpointError, match=r"vllm\.lab:8000 to EGOBOARD_ALLOWED_ENDPOINTS"):
            wiring.ask(url, allowed=entries, allow_loopback=True)
    assert bool(wiring.dialled) == reached


def test_plain_http_to_a_public_address_is_refused_even_beside_an_allowed_network(fake):
    wiring = Wiring(fake, [PUBLIC])

    with pytest.raises(EndpointError, match="plain HTTP"):
        wiring.ask("http://models.example/generate", allowed=("10.0.0.0/8",))

    assert wiring.dialled == []


def test_an_empty_url_means_the_vendor_whatever_the_environment_says(fake, monkeypatch):
    for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.setenv(variable, fake.url())
    asked = []
    nowhere = Network(lambda host, port: asked.append(host) or [], Wiring(fake).connect)

    for provider in ("openai", "anthropic", "gemini"):
        with pytest.raises(EndpointError, match="does not resolve"):
            model_at(Endpoint(provider=provider, model="m"), network=nowhere).complete(HELLO)

    vendors = {"api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com"}
    assert set(asked) == vendors


@pytest.mark.parametrize("provider", PROVIDERS)
def test_neither_a_redirect_nor_a_proxy_variable_is_followed(fake, provider, monkeypatch):
    wiring = Wiring(fake, ["127.0.0.1"])
    for variable in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(variable, fake.origin)
    monkeypatch.setenv("no_proxy", "")
    fake.answers = [Raw(b"", 307, {"Location": fake.url("http-json")}), "Followed."]

    with pytest.raises(EndpointError, match="Redirects are not followed"):
        wiring.ask(fake.url(provider), provider, allow_loopback=True)

    assert wiring.dialled == [("127.0.0.1", fake.port)]


@pytest.mark.parametrize(
    "url",
    [
        *("http://models.example/v1", "https://10.1.2.3/v1", "https://[fc00::1]/v1"),
        *("https://localhost/v1", "https://a.localhost./v1", "http://127.0.0.1:8000/v1"),
    ],
)
def test_a_form_can_refuse_without_dns(url):
    with pytest.raises(InputError, match="EGOBOARD_ALLOWED_ENDPOINTS"):
        check_address(url, AddressPolicy())


def test_a_form_lets_through_what_may_be_acceptable():
    for url in ("", "https://models.example/v1", f"https://{PUBLIC}", "http://localhost:8000/v1"):
        assert check_address(url, AddressPolicy(allow_loopback=True)) is None


@pytest.mark.parametrize("entry", ["https://vllm.lab/v1", "*", "10.0.0.0/99", "10.1.2", "a:b"])
def test_a_malformed_allowance_is_refused(entry):
    with pytest.raises(InputError, match="EGOBOARD_ALLOWED_ENDPOINTS"):
        parse_allowed(entry)
