"""Brings a pull request's overrides to bear on a Verdict."""

from dataclasses import replace

from bot.github.blockers import cause_of, targets_by_cause
from bot.github.verdict import Override, Verdict
from bot.server.context import Context
from bot.server.reviewing.judging import judge_pull


async def with_overrides(context: Context, verdict: Verdict, *numbers: int) -> Verdict:
    store, repository = context.services.overrides, context.claim.newest.repository_id
    overrides = [
        await _with_targets(context, verdict, number, comment, override)
        for number in numbers
        for comment, override in (await store.by_comment(repository, number)).items()
    ]
    return verdict.under(overrides)


async def _with_targets(
    context: Context, verdict: Verdict, number: int, comment: int, override: Override
) -> Override:
    """Release aa38a67 stored no Targets. A review of the commit that was overridden tells them."""
    reach = targets_by_cause(verdict.blockers)
    if not (bare := override.keys & reach.keys()):
        return override
    store, repository = context.services.overrides, context.claim.newest.repository_id
    then = verdict
    head = await store.head_given_for(repository, number, comment)
    if head and not (verdict.report and verdict.report.head == head):
        pull = await context.api.pull_request(number)
        then = await judge_pull(context, replace(pull, head_sha=head))
    if head is None or then.failure:
        # A fingerprint holds the name of one Target, so that much is certain.
        certain = {cause for cause in bare if len(reach[cause]) == 1}
        keys = {key for key in verdict.blockers if cause_of(key) in certain}
        return replace(override, keys=override.keys | keys)
    keys = {key for key in then.blockers if cause_of(key) in override.keys}
    scoped = replace(override, keys=override.keys - bare - set(map(cause_of, keys)) | keys)
    await store.replace_keys(repository, number, comment, scoped.keys)
    return scoped
