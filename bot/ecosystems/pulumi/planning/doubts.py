"""The edits to a stack whose effect is not known. A rule judges those to a resource's inputs."""

from collections.abc import Iterator

from bot.languages.programs.doubts import Doubt
from bot.model import PulumiResource, PulumiStack, Reach
from bot.model.pulumi.resources import ENVIRONMENT, NAME, OPTIONS
from bot.model.resource import spans_of

_MOVING_OPTIONS = ("parent", "provider", "providers", "providermap")
_TRANSFORMS = ("transforms", "transformations")


def in_doubt(resource: PulumiResource, cause: str) -> Iterator[Doubt]:
    """For a resource that may be deleted. Only a stack file shows that it is live."""
    if resource.reach is not Reach.NEVER and not resource.is_lookup:
        spans = (
            *spans_of(resource.logical_name),
            *spans_of(resource.options),
            resource.source.extent(),
        )
        yield Doubt(resource.source.path, cause, resource.label, bool(resource.stack.name), spans)


def doubts_of_resource(before: PulumiResource, after: PulumiResource) -> Iterator[Doubt]:
    """For one that seems to stay."""
    is_less_sure = before.reach is Reach.CERTAIN or before.condition != after.condition
    if after.reach is not Reach.CERTAIN and is_less_sure:
        cause = "whether the stack keeps {} rests on an edited condition that cannot be worked out"
        yield from in_doubt(after, cause)
        return
    if before.urn.key != after.urn.key or not after.continues(before):
        return
    for place in after.edited_unknowns(before):
        holder, option = (*place, "", "")[:2]
        if holder == NAME and not after.aliases:
            yield from in_doubt(after, "the edited name of {} cannot be worked out")
        elif holder == OPTIONS and option in _TRANSFORMS and after.reach is not Reach.NEVER:
            cause = "a transform is edited, and may change {}"
            yield Doubt(after.source.path, cause, after.label, spans=(after.source.extent(),))
        elif holder == OPTIONS and option in ("", *_MOVING_OPTIONS):
            yield from in_doubt(after, "the edited options of {} cannot be worked out")


def doubts_of_stack(before: PulumiStack, after: PulumiStack) -> Iterator[Doubt]:
    if before.is_complete and after.is_complete:
        gone = before.foreign_calls - after.foreign_calls
        calls = (*(after.foreign_calls - before.foreign_calls), *gone)
        for call in sorted(calls, key=lambda call: (call.spans[0].file.path, call.name)):
            cause = "it changes what is asked of {}, which is not followed and may make resources"
            yield Doubt(call.spans[0].file.path, cause, call.name, spans=call.spans)
    providers = {"pulumi", *(resource.provider for resource in after.resources)}
    for key in sorted(before.settings.keys() | after.settings.keys()):
        if before.settings.get(key) == after.settings.get(key):
            continue
        is_unread = key in before.unread_settings or key in after.unread_settings
        if key == ENVIRONMENT:
            yield Doubt(after.source.path, "its `environment` changes, and ESC is not read")
        elif is_unread and key.partition(":")[0] not in providers:
            cause = "code that is not followed may read the edited {}"
            yield Doubt(after.source.path, cause, key, spans=(after.source.locate((key,)),))
