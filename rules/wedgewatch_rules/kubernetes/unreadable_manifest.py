"""A manifest that could be read before this change no longer can.

`kubectl apply` fails on the file, and Argo CD and Flux stop syncing the whole folder.

```yaml
metadata:
  name: api
   namespace: shop  # indented one space too far
```

**What to do.** Mend the line. If the file is now meant as a template, list it under `skip` in
the settings first.

**Not reported.** A new file that cannot be read, a file that was already broken, and a file
past one of wedgewatch's limits are listed as unchecked instead.

**Sources.** [kubectl's YAML reader](https://github.com/kubernetes-sigs/yaml)
"""

from bot.model import Effect, Rule, Severity

# There is no Resource to check, so the ecosystem reports it.
rule = Rule("unreadable-manifest", __doc__, Severity.ERROR, Effect.REJECTED)
