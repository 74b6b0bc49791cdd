"""Asks for test files as the Green Agent does: green_agent.py URL TASKS.jsonl prints a line of {id, tests} for each."""

import asyncio
import json
import sys
from pathlib import Path

import httpx
from a2a.client import ClientConfig, ClientFactory, create_text_message_object
from a2a.types import TaskState, TextPart


async def tests_for(client, task):
    async for event in client.send_message(create_text_message_object(content=f"{task['track']}:{task['spec']}")):
        # It ignores a bare message.
        if isinstance(event, tuple) and event[0].status.state == TaskState.completed:
            return next(part.root.text for part in event[0].artifacts[0].parts if isinstance(part.root, TextPart))
    return None


async def main(url, path):
    async with httpx.AsyncClient(timeout=30, trust_env=False) as http:
        client = await ClientFactory.connect(url, client_config=ClientConfig(httpx_client=http))
        for line in filter(None, Path(path).read_text(encoding="utf-8").split("\n")):
            task = json.loads(line)
            print(json.dumps({"id": task["id"], "tests": await tests_for(client, task)}))


asyncio.run(main(*sys.argv[1:]))
