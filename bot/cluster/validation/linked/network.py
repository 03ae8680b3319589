"""Services, Ingresses and network policies."""

from collections.abc import Iterator
from dataclasses import replace
from ipaddress import ip_network
from typing import Any

from bot.cluster.refusal import Refusal, invalid, missing
from bot.cluster.values import ASSIGNED, dig, each, entries, items, known
from bot.model import OpenMap, code

_Struct = dict[str, Any]

_NODE_PORTS = range(30000, 32768)
_CLASS_ANNOTATION = "kubernetes.io/ingress.class"


def _service(spec: _Struct) -> Iterator[Refusal]:
    ports, address = list(each(spec, "ports")), spec.get("clusterIP")
    has_address = address is ASSIGNED or known(address, str) not in (None, "None")
    if has_address and "ports" not in spec and not isinstance(spec, OpenMap):
        yield missing(("ports",), "unless `clusterIP` is `None`")
    for at, port in ports:
        if len(ports) > 1 and "name" not in port and not isinstance(port, OpenMap):
            yield missing((*at, "name"), "where there are several ports")
        number = known(port.get("nodePort"), int)
        if number and spec.get("type") == "ClusterIP":
            yield invalid((*at, "nodePort"), "is not allowed where `type` is `ClusterIP`")
        elif number and number not in _NODE_PORTS and spec.get("type") != "ExternalName":
            refusal = invalid((*at, "nodePort"), "must be from 30000 to 32767")
            yield replace(refusal, doubt="It is accepted where the cluster has another range.")


def _ingress(ingress: _Struct) -> Iterator[Refusal]:
    annotated = known(entries(dig(ingress, "metadata.annotations")).get(_CLASS_ANNOTATION), str)
    named = known(dig(ingress, "spec.ingressClassName"), str)
    if annotated and named and annotated != named:
        limit = f"must be what the annotation {code(_CLASS_ANNOTATION)} says"
        refusal = invalid(("spec", "ingressClassName"), limit)
        yield replace(refusal, doubt="It is accepted where the Ingress exists already.")


def _port_range(port: _Struct) -> Iterator[Refusal]:
    first, last = port.get("port"), known(port.get("endPort"), int)
    if last and (known(first, str) or last < (known(first, int) or 0)):
        yield invalid(("endPort",), "needs a `port` that is a number, and no higher")


def _ip_block(block: _Struct) -> Iterator[Refusal]:
    for index, exception in enumerate(items(block.get("except"))):
        try:
            whole, part = (
                ip_network(str(one), strict=False) for one in (block.get("cidr"), exception)
            )
        except ValueError:
            continue
        if part.network_address not in whole or part.prefixlen <= whole.prefixlen:
            yield invalid(("except", index), "must be a part of `cidr`")


CHECKS = {
    "core/v1.ServiceSpec": _service,
    "networking/v1.IPBlock": _ip_block,
    "networking/v1.Ingress": _ingress,
    "networking/v1.NetworkPolicyPort": _port_range,
}
