"""A webhook's certificate does not cover the name by which the API server calls it.

The API server checks `SERVICE.NAMESPACE.svc`, so every call fails, and with it every write that the
webhook is asked about.

```diff
 kind: Certificate
 dnsNames:
-  - operator-webhook.ops.svc
+  - operator.ops.svc
```

**What to do.** Add the name to the Certificate's `dnsNames`, or to the `--host` of the Job that
makes the certificate.

**Not reported.** A webhook with a `url`, and a certificate that is made in another way.

**Sources.** [Kubernetes: service reference](https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#service-reference)
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from bot.cluster.values import holds_open
from bot.model import (
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Rule,
    Severity,
    Side,
    code,
    code_list,
)
from wedgewatch_rules.shared.fields import fields_at
from wedgewatch_rules.shared.pods import containers_of

rule = Rule("webhook-certificate-mismatch", __doc__, Severity.WARNING, Effect.BREAKS)

_CERTIFICATE, _JOB = "Certificate.cert-manager.io", "Job.batch"
_WEBHOOKS = tuple(
    f"{sort}WebhookConfiguration.admissionregistration.k8s.io"
    for sort in ("Validating", "Mutating")
)


@rule.condition(KubernetesObject, *_WEBHOOKS, beside=(_CERTIFICATE, _JOB))
def name_is_not_covered(webhooks: KubernetesObject, side: Side) -> Iterator[Problem]:
    services = fields_at(webhooks.root, "webhooks.*.clientConfig.service")
    for written, hosts in _certificates(webhooks, side):
        for service in services if not holds_open([hosts, *(one.raw for one in services)]) else ():
            called = f"{service['name'].text}.{service['namespace'].text}.svc"
            if not any(fnmatchcase(called, host) for host in hosts):
                message = (
                    f"Each call to {code(webhooks.label)} will fail, because its certificate is "
                    f"for {code_list(hosts)}, and not for {code(called)}. Add that name."
                )
                yield Problem(webhooks.at("webhooks"), message, "uncovered", cause=written)
                break


def _certificates(webhooks: KubernetesObject, side: Side) -> Iterator[tuple[Field, list[str]]]:
    source = webhooks.annotation("cert-manager.io/inject-ca-from").text or ""
    for certificate in side.beside(webhooks, _CERTIFICATE):
        names = certificate.at("spec.dnsNames")
        is_leaf = names.texts and certificate.at("spec.isCA").value is not True
        if is_leaf and certificate.name == source.rpartition("/")[2]:
            yield names, names.texts
    # kube-webhook-certgen runs once to make a Secret, and once to give its authority to a webhook.
    runs = [_flags(one) for job in side.beside(webhooks, _JOB) for one in containers_of(job)]
    secrets = {
        run["secret-name"].text
        for run in runs
        if "secret-name" in run and _value(run.get("webhook-name")) == webhooks.name
    }
    for run in runs:
        if "host" in run and "secret-name" in run and run["secret-name"].text in secrets:
            yield run["host"], _value(run["host"]).split(",")


def _flags(container: Field) -> dict[str, Field]:
    arguments = (one for one in container["args"].children() if "=" in (one.text or ""))
    return {str(one.text).partition("=")[0].removeprefix("--"): one for one in arguments}


def _value(flag: Field | None) -> str:
    return str(flag.text).partition("=")[2] if flag else ""
