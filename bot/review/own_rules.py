"""The rules that the review itself enforces, on its settings file."""

from bot.model import Effect, Rule, Severity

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

OWN_RULES = (GATE_LOOSENED, INVALID_SETTINGS)
