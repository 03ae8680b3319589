"""Fact tables that lie beside a rule."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import yaml


@cache
def load_table(module_file: str, name: str) -> Any:
    """The JSON or YAML file `name` in the folder of `module_file`. Call it when first needed."""
    data = (Path(module_file).parent / name).read_bytes()
    return json.loads(data) if name.endswith(".json") else yaml.load(data, yaml.CSafeLoader)
