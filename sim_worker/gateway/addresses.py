"""Which addresses a model call may reach."""

import re
from dataclasses import dataclass
from ipaddress import (
    IPv4Address,
    IPv4Network,
    IPv6Address,
    IPv6Network,
    ip_address,
    ip_network,
)
from typing import Self
from urllib.parse import urlsplit

from sim_worker.messages import AddressPolicy
from taskpacks.errors import InputError

Address = IPv4Address | IPv6Address

SETTING = "EGOBOARD_ALLOWED_ENDPOINTS"
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")  # global to Pythons before 3.11.10


@dataclass(frozen=True)
class Target:
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Self:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return cls(parts.scheme, (parts.hostname or "").rstrip("."), port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class _Allowance:
    """One entry of the operator's list: a name or a network, on one port or on all."""

    name: str | None = None
    network: IPv4Network | IPv6Network | None = None
    port: int | None = None

    def covers(self, target: Target, address: Address | None) -> bool:
        """With no address yet, whether it could cover one."""
        if self.port not in (None, target.port):
            return False
        if self.network is None:
            return self.name == target.host
        return address is None or address in self.network


def parse_allowed(text: str) -> tuple[str, ...]:
    """The entries of `EGOBOARD_ALLOWED_ENDPOINTS`, refusing a malformed one."""
    entries = tuple(text.replace(",", " ").split())
    for entry in entries:
        _allowance(entry)
    return entries


def check_address(url: str, policy: AddressPolicy) -> None:
    """Refuse a normalised URL that no answer from DNS could make acceptable.

    This is a courtesy for forms. The guard itself is `permits`, asked as each socket opens.
    """
    if not url:
        return
    target = Target.of(url)
    address: Address | None
    try:
        address = ip_address(target.host)
    except ValueError:
        is_local = target.host.rpartition(".")[2] == "localhost"
        address = IPv4Address("127.0.0.1") if is_local else None
    if not permits(policy, target, address):
        raise InputError(refusal(target, address))


def permits(policy: AddressPolicy, target: Target, address: Address | None) -> bool:
    """Whether `target` may be reached at `address`; given None, at some address."""
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    if any(_allowance(entry).covers(target, address) for entry in policy.allowed):
        return True
    if address is not None and address.is_loopback:
        return policy.allow_loopback
    return target.scheme == "https" and (address is None or _is_public(address))


def refusal(target: Target, address: Address | None) -> str:
    # The address stays unsaid: it would map the operator's network for a stranger.
    if address is None or _is_public(address):
        cause = f"{target} would be reached over plain HTTP. Use https://"
    else:
        cause = f"{target} is not a public address. Use a public https:// endpoint"
    return f"{cause}, or ask the operator to add {target} to {SETTING}."


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        special = address.is_multicast or address in _PROTOCOL_ASSIGNMENTS
        return address.is_global and not special
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    if tunnelled := address.ipv4_mapped or address.sixtofour:
        return _is_public(tunnelled)
    return address in _GLOBAL_UNICAST and address.is_global


def _allowance(entry: str) -> _Allowance:
    entry = entry.strip().lower()
    with_port = re.fullmatch(r"(\[.+\]|[^:]+):([0-9]{1,5})", entry)
    host, port = (with_port[1], int(with_port[2])) if with_port else (entry, None)
    try:
        return _Allowance(network=ip_network(host.strip("[]"), strict=False), port=port)
    except ValueError:
        if re.fullmatch(r"[a-z0-9_.-]+", host) and re.search(r"[a-z]", host):
            return _Allowance(name=host.rstrip("."), port=port)
    raise InputError(
        f"{SETTING}: {entry!r} is not a host name, host:port, address or network "
        "(for example vllm.lab.example:8000 or 10.1.0.0/16)."
    )
