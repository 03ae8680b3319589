"""Finds a chart's own version in what it renders."""

import re

from bot.model import Field, KubernetesObject, walk


def versioned_fields(obj: KubernetesObject, holder: Field) -> list[Field]:
    """The labels below `holder` that hold the chart's `version` or `appVersion`."""
    versions = [
        version.replace("+", "_")
        for version in obj.provenance.versions
        if re.search(r"\d\.\d", version)
    ]
    patterns = [re.compile(rf"(?<![\d.]){re.escape(version)}$") for version in versions]
    return [
        holder.at(address)
        for address, value in (walk(holder.raw) if patterns else ())
        if isinstance(value, str) and any(pattern.search(value) for pattern in patterns)
    ]
