"""Asks for test files as the Green Agent does: a list of {id, track, spec} gives a list of {id, tests}."""

import asyncio
import json
import sys

import httpx
from a2a.client import ClientConfig, ClientFactory, create_text_message_object
from a2a.types import TaskState, TextPart


async def tests_for(client, task):
    async for event in client.send_message(create_text_message_object(content=f"{task['track']}:{task['spec']}")):
        # It ignores a bare message.
        if isinstance(event, tuple) and event[0].status.state == TaskState.completed:
            return next(part.root.text for part in event[0].artifacts[0].parts if isinstance(part.root, TextPart))
    return None


async def main(url, tasks):
    async with httpx.AsyncClient(timeout=30, trust_env=False) as http:
        client = await ClientFactory.connect(url, client_config=ClientConfig(httpx_client=http))
        return [{"id": task["id"], "tests": await tests_for(client, task)} for task in tasks]


print(json.dumps(asyncio.run(main(sys.argv[1], json.load(sys.stdin.buffer)))))
