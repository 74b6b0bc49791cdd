"""Uses every operation of a2a-sdk 1.x on the agent at URL, and prints what it saw as JSON."""

import asyncio
import json
import sys

import httpx
from a2a.client import A2ACardResolver, ClientConfig, create_client
from a2a.helpers import new_text_message
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    ListTasksRequest,
    Role,
    SendMessageRequest,
    SubscribeToTaskRequest,
    TaskState,
)
from a2a.utils.errors import TaskNotFoundError


def state(holder):
    return TaskState.Name(holder.status.state).removeprefix("TASK_STATE_").lower()


def outline(holder, artifact):
    return [state(holder), artifact.parts[0].text, dict(holder.metadata)]


async def main(url, token):
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http:
        card = await A2ACardResolver(http, url).get_agent_card()
        client = await create_client(card, ClientConfig(httpx_client=http))

        async def send(text, **config):
            sender = await create_client(card, ClientConfig(httpx_client=http, **config))
            request = SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))
            return [event async for event in sender.send_message(request)]

        first, *_, artifact, last = await send("hello")
        [sent] = await send("hello", streaming=False)
        got = await client.get_task(GetTaskRequest(id=first.task.id))
        [hung] = await send("hang", streaming=False, polling=True)
        subscription = client.subscribe(SubscribeToTaskRequest(id=hung.task.id))
        await anext(subscription)
        canceled = await client.cancel_task(CancelTaskRequest(id=hung.task.id))
        try:
            await anext(client.subscribe(SubscribeToTaskRequest(id="unknown")))
        except TaskNotFoundError:
            missing = True
        return {
            "schemes": [name for name, scheme in card.security_schemes.items() if scheme.http_auth_security_scheme.scheme],
            "streamed": outline(last.status_update, artifact.artifact_update.artifact),
            "sent": outline(sent.task, sent.task.artifacts[0]),
            "got": outline(got, got.artifacts[0]),
            "listed": (await client.list_tasks(ListTasksRequest())).total_size,
            "rejected": state((await send("invalid"))[-1].status_update),
            "canceled": state(canceled),
            "subscribed": state([event async for event in subscription][-1].status_update),
            "missing": missing,
        }


print(json.dumps(asyncio.run(main(sys.argv[1], json.load(sys.stdin.buffer)))))
