"""Runs a program under the SDK's mock runtime, as a preview, and writes down what it registers.

It runs in an environment that has the providers' SDKs, and imports nothing of this project.
"""

import asyncio
import json
import runpy
import sys
from pathlib import Path
from typing import Any

import pulumi
from google.protobuf.json_format import MessageToDict
from pulumi.runtime import mocks, stack

made: list[dict[str, Any]] = []
lineages: dict[str, list[str]] = {}


class Echo(pulumi.runtime.Mocks):
    def new_resource(self, args: Any) -> Any:
        return None, args.inputs

    def call(self, args: Any) -> Any:
        return {}


class Recorder(mocks.MockMonitor):
    def RegisterResource(self, request: Any) -> Any:
        answer = super().RegisterResource(request)  # type: ignore[no-untyped-call]
        if request.type != "pulumi:pulumi:Stack":
            types = lineages[answer.urn] = [*lineages.get(request.parent, ()), request.type]
            inputs, file = MessageToDict(request.object), request.sourcePosition.uri
            made.append({"types": types, "name": request.name, "inputs": inputs, "file": file})
        return answer


async def main(entry: str, project: str) -> None:
    pulumi.runtime.set_mocks(Echo(), project, "dev", preview=True, monitor=Recorder(Echo()))
    sys.path[0] = str(Path(entry).parent)
    runpy.run_path(entry, run_name="__main__")
    await stack.wait_for_rpcs()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:3]))
    Path(sys.argv[3]).write_text(json.dumps(made))
