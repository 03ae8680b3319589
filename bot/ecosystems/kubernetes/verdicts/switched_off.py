"""A folder that its parent lists only in a comment is probably not deployed."""

import re
from posixpath import relpath

from bot.model import Kubernetes, Review, code
from bot.review.verdict import Verdict


def allowing_for_a_comment(verdict: Verdict, review: Review) -> Verdict:
    target = verdict.error.at.resource.target if verdict.error else None
    if not target or target.is_loose or target.is_declared or target.alternative:
        return verdict
    if not (parent := review.head.part(Kubernetes).kustomization_above(target.name)):
        return verdict
    path, entry = parent.source.path, re.escape(relpath(target.name, parent.name))
    if re.search(
        rf"(?m)^ *#+ *- *(\./)?{entry}/? *(#|\r?$)", review.head.texts([path]).get(path, "")
    ):
        return verdict.as_warning(
            f"That holds if it is deployed, though {code(path)} leaves it out."
        )
    return verdict
