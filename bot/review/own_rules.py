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

GATE_LOOSENED = Rule(
    "gate-loosened",
    """The change makes wedgewatch's settings let more through.

    It is itself judged by the settings that base has. Every later change is judged by the new ones.

    ```diff
    -fail-on: error
    +fail-on: never
    ```

    **What to do.** Nothing, if that is meant. The finding is there so that reviewers see it. It
    is a notice where only single paths or rules are let off.

    **Not reported.** Settings that become stricter, versions and rollout steps.
    """,
    Severity.WARNING,
    Effect.IGNORED,
)

OWN_RULES = (GATE_LOOSENED, INVALID_SETTINGS, RENDER_FAILED, UNREADABLE_MANIFEST)
