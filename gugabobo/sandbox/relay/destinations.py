"""Where a repository's set-up may connect: the package indexes, and the public web."""

import asyncio
import re
import socket
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import psutil
from yarl import URL

Network = IPv4Network | IPv6Network
Place = tuple[str, int]
WEB_PORTS = (80, 443)
# These go by name, because a company's cache or a transparent proxy gives them private addresses.
_USUAL_INDEXES = (
    *("pypi.org", "files.pythonhosted.org", "registry.npmjs.org", "registry.yarnpkg.com"),
    *("proxy.golang.org", "sum.golang.org", "index.crates.io", "static.crates.io", "github.com"),
)


def indexes(values: Iterable[str]) -> set[Place]:
    """The usual ones, and every URL within the values that the owner has configured."""
    found = {(host, 443) for host in _USUAL_INDEXES}
    for written in re.findall(r"https?://[^\s,|]+", " ".join(values)):
        with suppress(ValueError):
            if (url := URL(written)).raw_host and url.port:
                found.add((url.raw_host, url.port))
    return found


def on_loopback(places: Iterable[Place]) -> list[Place]:
    return sorted(place for place in places if re.fullmatch(r"localhost|127(\.\d+){3}", place[0]))


def attached_networks() -> Iterator[Network]:
    """This machine's own. With IPv6, or on a rented server, their addresses look public."""
    for addresses in psutil.net_if_addrs().values():
        for one in addresses:
            if one.family in (socket.AF_INET, socket.AF_INET6):
                own = ip_address(one.address.partition("%")[0])
                bits = int(ip_address(one.netmask)).bit_count() if one.netmask else 128
                # A leased IPv6 address comes as /128, though its neighbours share its /64.
                yield ip_network((own, min(bits, 32 if own.version == 4 else 64)), strict=False)


def is_public(address: IPv4Address | IPv6Address, attached: Iterable[Network]) -> bool:
    # The reserved IPv6 ranges include those that wrap an IPv4 address, as 6to4 does.
    wraps = isinstance(address, IPv6Address) and (address.ipv4_mapped or address.sixtofour)
    special = wraps or address.is_reserved or address.is_multicast
    return address.is_global and not special and not any(address in net for net in attached)


async def admitted(host: str, port: int, trusted: Collection[Place]) -> list[str]:
    """What to connect to. But for an index it is addresses, as a second look-up could differ."""
    if (host, port) in trusted:
        return [host]
    if port not in WEB_PORTS:
        return []
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    attached = list(attached_networks())
    addresses = (str(address) for *_, (address, *_) in found)
    return [address for address in addresses if is_public(ip_address(address), attached)]
