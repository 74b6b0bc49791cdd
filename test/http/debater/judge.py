"""Runs a debate between two agents the way the AgentBeats debate judge does, and prints the speeches as JSON."""

import asyncio
import json
import sys
from uuid import uuid4

import httpx
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.types import Message, Part, Role, TaskState, TextPart


class Debater:
    def __init__(self, client):
        self.client = client
        self.context_id = None
        self.speeches = []

    async def speak(self, text):
        parts = [Part(TextPart(text=text))]
        message = Message(role=Role.user, parts=parts, message_id=uuid4().hex, context_id=self.context_id)
        task, _ = [event async for event in self.client.send_message(message)][-1]
        assert task.status.state == TaskState.completed, task.status
        self.context_id = task.context_id
        holders = [task.status.message, *(task.artifacts or [])]
        self.speeches.append("\n".join(part.root.text for holder in holders if holder for part in holder.parts))
        return self.speeches[-1]


async def main(topic, *urls):
    async with httpx.AsyncClient(timeout=90, trust_env=False) as http:
        factory = ClientFactory(ClientConfig(httpx_client=http, streaming=False))
        pro, con = [Debater(factory.create(await A2ACardResolver(http, url).get_agent_card())) for url in urls]
        opening = f"Debate Topic: {topic}. Present your opening argument."
        said = await pro.speak(opening)
        said = await con.speak(f"{opening} Your opponent opened with: {said}")
        for side in [pro, con, pro, con]:
            said = await side.speak(f"Your opponent said: {said}. Present your next argument.")
        print(json.dumps({"Pro": pro.speeches, "Con": con.speeches}))


asyncio.run(main(*sys.argv[1:]))
