"""The addresses and ports that the server gives a Service, and keeps through an update.

The cluster's first address family is taken to be IPv4.
"""

from typing import Any

from bot.cluster.values import ASSIGNED, items

_Spec = dict[str, Any]

HEADLESS = "None"


def has_address(spec: _Spec) -> bool:
    return spec.get("type") != "ExternalName"


def has_health_port(spec: _Spec) -> bool:
    return spec.get("type") == "LoadBalancer" and spec.get("externalTrafficPolicy") == "Local"


def allocate(spec: _Spec, _: object) -> None:
    if not has_address(spec):
        return
    addresses = items(spec.setdefault("clusterIPs", [spec.get("clusterIP", ASSIGNED)]))
    spec.setdefault("clusterIP", next(iter(addresses), ASSIGNED))
    is_bare = spec["clusterIP"] == HEADLESS and "selector" not in spec
    spec.setdefault("ipFamilyPolicy", "RequireDualStack" if is_bare else "SingleStack")
    spec.setdefault(
        "ipFamilies", ["IPv6" if ":" in str(address) else "IPv4" for address in addresses]
    )
    families = items(spec["ipFamilies"])
    if spec["ipFamilyPolicy"] != "SingleStack":
        spec["ipFamilies"] = families + [
            family for family in ("IPv4", "IPv6") if family not in families
        ]
        if len(addresses) == 1 and addresses != [HEADLESS]:
            spec["clusterIPs"] = [*addresses, ASSIGNED]
    if has_health_port(spec):
        spec.setdefault("healthCheckNodePort", ASSIGNED)


def carry_over(spec: _Spec, old: _Spec) -> None:
    if has_health_port(spec) and has_health_port(old):
        spec.setdefault("healthCheckNodePort", old["healthCheckNodePort"])
    if not (has_address(spec) and has_address(old)) or "clusterIP" not in old:
        return
    for key in ("clusterIP", "clusterIPs", "ipFamilyPolicy"):
        spec.setdefault(key, old[key])
    if spec["clusterIP"] != old["clusterIP"] and spec["clusterIPs"] == old["clusterIPs"]:
        spec["clusterIPs"] = [spec["clusterIP"]]
    if spec["ipFamilyPolicy"] == "SingleStack":
        for key in ("clusterIPs", "ipFamilies"):
            if spec.get(key) == old[key]:
                spec[key] = items(old[key])[:1]
