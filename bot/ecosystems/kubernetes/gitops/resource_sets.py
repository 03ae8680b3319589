"""The Target of a Flux Operator ResourceSet, whose objects are its templates times its inputs."""

import json
import zlib
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

import yaml

from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.generated import Generated, Made
from bot.ecosystems.kubernetes.gitops.generators.failures import Refused, check_count
from bot.ecosystems.kubernetes.gitops.generators.live import unknown_row
from bot.ecosystems.kubernetes.gitops.generators.parameters import references_in, refusal
from bot.ecosystems.kubernetes.gitops.generators.rows import Row
from bot.ecosystems.kubernetes.gitops.generators.selectors import selects
from bot.ecosystems.kubernetes.helm.go_templates import (
    GoTemplates,
    Job,
    TemplateFails,
    actions_in,
    from_flux,
)
from bot.ecosystems.kubernetes.helm.values import as_json, merged
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Remarks, Unit
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_documents
from bot.model import Applier, Field, KubernetesObject, code
from bot.model.paths import Address
from bot.model.text import TextFile
from bot.model.values import dig, mapping, maps

_PROVIDER = "ResourceSetInputProvider.fluxcd.controlplane.io"
_IS_ON = ("metadata", "annotations", "fluxcd.controlplane.io/reconcile")


def resource_set_unit(context: Context) -> Unit:
    spec, rows = context.owner.at("spec"), []
    try:
        templates = _templates(spec)
        rows = _inputs(context, templates)
        recipe = Generated(tuple(_objects(context, templates, rows)))
    except NotRendered as lack:
        recipe = Generated((), (str(lack),))
    except Refused as error:
        recipe = Generated((), refusal=error)
    return context.unit(
        Applier("flux", server_side=True, prunes=True),
        [recipe, Remarks(values="" if recipe.made else as_json(spec.raw))],
        sources=sorted({origin for row in rows for origin in row.origins}),
    )


class _AsGoWrites(yaml.SafeDumper):
    """Quotes around text of several lines would put escapes into its actions."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in str(value) else style)


def _templates(spec: Field) -> dict[Address, str]:
    """The operator turns each object into YAML text before it fills that in."""
    texts = {}
    for holder in [spec, *spec["steps"].children()]:
        for entry in holder["resources"].children():
            data = json.loads(as_json(entry.raw))
            texts[entry.address] = yaml.dump(
                data, None, _AsGoWrites, width=2**20, allow_unicode=True
            )
        if text := holder["resourcesTemplate"].text:
            texts[holder["resourcesTemplate"].address] = text
    return {address: from_flux(text) for address, text in texts.items()}


def _inputs(context: Context, templates: dict[Address, str]) -> list[Row]:
    owner, spec = context.owner, context.owner.at("spec")
    is_permuted = spec.at("inputStrategy.name").text == "Permute"
    actions = (action for text in templates.values() for action in actions_in(text))
    read = {keys for action in actions for keys in references_in(action)}
    groups = {_key(owner.name): [_marked(Row(own), owner) for own in maps(spec["inputs"].raw)]}
    for name, provider in _providers(context):
        wanted = {keys[1:] for keys in read if keys[0] == _key(name)} if is_permuted else read
        groups.setdefault(_key(name), []).append(_provided(name, provider, wanted - {()}))
    groups = {key: rows for key, rows in groups.items() if rows}
    if not is_permuted:
        return [row for rows in groups.values() for row in rows] or [Row({})]
    check_count(prod(map(len, groups.values())))
    combined = []
    for choice in product(*groups.values()):
        row = Row({"id": _id([one.parameters for one in choice])})
        for key, one in zip(groups, choice, strict=True):
            row = row.under(Row({key: one.parameters}, one.stand_ins, one.origins))
        combined.append(row)
    return combined


def _providers(context: Context) -> Iterator[tuple[str, KubernetesObject | None]]:
    owner = context.owner
    for reference in owner.at("spec.inputsFrom").children():
        if name := reference["name"].text:
            yield name, next(iter(context.find(_PROVIDER, name)), None)
            continue
        around = [*context.workspace.plain.objects(_PROVIDER), *context.rendered]
        chosen = {
            obj.name: obj
            for obj in around
            if obj.type == _PROVIDER and obj.may_be_in(owner.namespace)
            if selects(reference["selector"].raw, obj.at("metadata.labels").raw)
        }
        yield from ((name, chosen.get(name)) for name in sorted(chosen) or ["selected"])


def _provided(name: str, provider: KubernetesObject | None, wanted: set[tuple[str, ...]]) -> Row:
    defaults = Row(mapping(provider.at("spec.defaultValues").raw) if provider else {})
    if provider and provider.at("spec.type").text == "Static":
        return _marked(defaults, provider)
    row = unknown_row({}, wanted, f"what the provider {code(name)} finds").under(defaults)
    return _marked(row, provider) if provider else row


def _marked(row: Row, provider: KubernetesObject) -> Row:
    """With the inputs that the operator adds."""
    described = {
        "apiVersion": provider.body["apiVersion"],
        "kind": provider.kind,
        "name": provider.name,
        "namespace": provider.namespace,
    }
    return Row({"id": _id(provider.name)}).under(row).under(Row({"provider": described}))


def _id(data: object) -> str:
    """Like the operator's, it is a checksum. Only the cluster knows of what."""
    return str(zlib.adler32(as_json(data).encode()))


def _key(name: str) -> str:
    return "_".join(filter(None, name.lower().replace(".", "-").split("-")))


def _objects(context: Context, templates: dict[Address, str], rows: list[Row]) -> Iterator[Made]:
    check_count(len(rows))
    pairs = list(product(rows, templates))
    try:
        texts = GoTemplates(context.workspace.tools, is_strict=True).evaluate(
            [Job(templates[address], row.parameters) for row, address in pairs]
        )
    except TemplateFails as error:
        address = next(at for at, text in templates.items() if text == error.text)
        raise refusal(error, address, rows) from None
    common, seen = mapping(context.owner.at("spec.commonMetadata").raw), set()
    for (row, address), text in zip(pairs, texts, strict=True):
        try:
            bodies = maps([document.data for document in load_documents(TextFile("", text))])
        except Unreadable as error:
            reason = f"its template does not give YAML: {error.reason}"
            raise Refused(address, reason, is_certain=not row.has_unknown(text)) from None
        for body in (body for body in bodies if dig(body, _IS_ON) != "disabled"):
            names = (dig(body, ["metadata", key]) for key in ("namespace", "name"))
            if (identity := repr([body.get("apiVersion"), body.get("kind"), *names])) not in seen:
                seen.add(identity)
                whole = merged([body, {"metadata": common}])
                yield Made(as_json(whole), address, is_optional=bool(row.stand_ins))
