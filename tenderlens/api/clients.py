"""Callers without a key: whom their limits count against, and how their answers stay their own."""

from ipaddress import ip_address, ip_network

from flask import Response, after_this_request, request

from tenderlens.settings import Settings

PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}


def client_address(settings: Settings) -> str:
    """Whom this request's limits count against. One IPv6 subscriber has a whole /64."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.remote_addr or ""]
    try:
        address = ip_address(hops[max(len(hops) - 1 - settings.proxies, 0)].strip())
    except ValueError:
        return request.remote_addr or "unknown"
    address = getattr(address, "ipv4_mapped", None) or address
    return str(ip_network((address, 64), strict=False) if address.version == 6 else address)


def keep_private() -> None:
    @after_this_request
    def uncached(response: Response) -> Response:
        response.headers.update(PRIVATE)
        return response
