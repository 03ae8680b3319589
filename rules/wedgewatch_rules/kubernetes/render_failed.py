"""A chart or a kustomization no longer renders, or is new and does not.

The upgrade or the sync stops before it applies anything. The finding has the tool's own
message, on the edit whose undoing mends the render.

```diff
 resources:
-  - deployment.yaml
+  - deploymnet.yaml
```

**What to do.** Mend that line. A chart that now insists on a value needs that value in each
install, or a major bump, which makes this a warning.

**Not reported.** These are listed as unchecked instead: a Target that failed in base too, one
that needs a remote part, a submodule or a file in `.gitignore`, and a new chart that only
insists on values.
"""

from bot.model import Effect, Rule, Severity

# There is no Resource to check, so the ecosystem reports it.
rule = Rule("render-failed", __doc__, Severity.ERROR, Effect.REJECTED)
