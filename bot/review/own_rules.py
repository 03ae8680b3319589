"""The rules that the review itself enforces, on files that yield no Resource to check."""

from bot.model import Effect, Rule, Severity

UNREADABLE_MANIFEST = Rule(
    "unreadable-manifest",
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
    """,
    Severity.ERROR,
    Effect.REJECTED,
)

RENDER_FAILED = Rule(
    "render-failed",
    """A chart or a kustomization that rendered before this change no longer does.

    The upgrade or the sync stops before it applies anything. The finding has the tool's own
    message, on the edit whose undoing mends the render.

    ```diff
     resources:
    -  - deployment.yaml
    +  - deploymnet.yaml
    ```

    **What to do.** Mend that line. A chart that now insists on a value needs that value in each
    install, or a major bump, which makes this a warning.

    **Not reported.** A Target that is new, that failed in base too, or that is rendered without a
    remote part is listed as unchecked instead.
    """,
    Severity.ERROR,
    Effect.REJECTED,
)

INVALID_SETTINGS = Rule(
    "invalid-settings",
    """The change breaks wedgewatch's settings file.

    After the merge, every review would run with the default settings.

    ```yaml
    fail_on: warning  # the key is fail-on
    ```

    **What to do.** Correct the key or value that the finding names.

    **Not reported.** A mistake that the file already had gives a warning in the summary, so that
    its repair can merge.
    """,
    Severity.ERROR,
    Effect.IGNORED,
)
