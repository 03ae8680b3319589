"""A long CRD is kept from helm, and comes out as helm would have printed it."""

import pytest

from tests.support.charts import NO_BUMPS, chart

FIELDS = "".join(
    f"            field{n}: {{type: string, description: some text}}\n" for n in range(300)
)
CRD = f"""\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Queue, plural: queues}}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
{FIELDS}"""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("chart/crds/queues.yaml", CRD),
        ("chart/templates/queues.yaml", f"{{{{- if true }}}}\n{CRD}{{{{- end }}}}\n"),
        ("chart/templates/queues.yaml", CRD.replace("some text", "'{{`{{ a }}`}}'")),
    ],
    ids=["crds", "template", "quoted braces"],
)
def test_an_edit_deep_in_it_is_in_the_plan(report, path, text):
    result = report(
        chart() | NO_BUMPS | {path: text},
        {path: text.replace("field7: {", "field7: {maxLength: 9, ")},
    )
    (entry,) = result.plan
    assert entry.fields == ("spec.versions[v1].schema.openAPIV3Schema.properties.field7.maxLength",)


def test_a_template_may_look_into_it(report):
    template = (
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n"
        '  name: {{ (.Files.Get "crds/queues.yaml" | fromYaml).spec.names.plural }}\n'
    )
    base = chart() | NO_BUMPS | {"chart/crds/queues.yaml": CRD}
    result = report(base, {"chart/templates/names.yaml": template})
    assert ([entry.resource for entry in result.plan], result.findings) == (
        ["ConfigMap queues"],
        (),
    )
