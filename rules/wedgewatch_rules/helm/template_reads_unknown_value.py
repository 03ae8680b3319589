"""A template reads a value under another name than values.yaml gives it, so it is always empty.

```diff
 # values.yaml says pullPolicy
+imagePullPolicy: {{ .Values.image.PullPolicy }}
```

It is reported where the chart offers a key beside it that differs by a slip, or a shorter form of
it that no template reads.

**What to do.** Use the key that the finding suggests.

**Not reported.** A key that the chart's schema or a comment in values.yaml shows, one that is read
as a fallback for the other, and a line that the change leaves alone.

**Sources.** [harbor-helm#1061](https://github.com/goharbor/harbor-helm/pull/1061)
"""

from bot.model import Effect, Rule, Severity

rule = Rule("template-reads-unknown-value", __doc__, Severity.WARNING, Effect.IGNORED)
