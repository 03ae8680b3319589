"""Sentences and steps that several rules share."""

from bot.model import PulumiResource, Reach, Review, Step, When, code, code_list
from bot.providers.facts import physical_name
from wedgewatch_rules.shared.commands import pulumi


def handover_doubt(resource: PulumiResource, review: Review) -> str:
    """For a removed resource, a sentence on the new calls of libraries that may make it now."""
    head = review.change_of(resource.stack).after or resource.stack
    names = sorted({call.name for call in head.foreign_calls - resource.stack.foreign_calls})
    return f" That is unless {code_list(names)}, which is not read, now makes it." if names else ""


def preview(resource: PulumiResource, text: str) -> tuple[Step, ...]:
    """A step that names the stack, where the repository shows one."""
    stack = resource.stack
    if not stack.name or resource.reach is Reach.NEVER:
        return ()
    command = pulumi(stack.folder, stack.name, "preview", "--diff")
    return (Step(When.BEFORE_APPLY, f"In the stack {code(stack.name)}, {text}", command),)


def name_is_taken(resource: PulumiResource) -> str:
    name = physical_name(resource)
    return f"its name {name.shown} is taken" if name.text else "its name is taken"
