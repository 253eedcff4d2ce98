"""Uses the server through FastMCP, and prints what it saw. Each argument is a URL, or a command as a JSON list."""

import asyncio
import json
import os
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport


def connect(target: str) -> Client:
    if target.startswith("http"):
        return Client(target, auth=os.environ["AUTOREASON_MCP_TOKEN"])
    command, *args = json.loads(target)
    return Client(StdioTransport(command, args, env=dict(os.environ), keep_alive=False))


async def finish(client: Client, tool: str, arguments: dict) -> dict:
    run = (await client.call_tool(tool, arguments)).structured_content
    while run["status"] == "running" or "text" not in run:
        run = (await client.call_tool("result", {"id": run["id"]})).structured_content
    return run


async def use(target: str) -> dict:
    async with connect(target) as client:
        refusal = await client.call_tool("refine", {"task": " "}, raise_on_error=False)
        return {
            "tools": [tool.name for tool in await client.list_tools()],
            "refined": await finish(client, "refine", {"task": "Write a notice.", "maxPasses": 1}),
            "reasoned": await finish(client, "reason", {"task": "What is 6 times 7?"}),
            "advice": (await client.call_tool("advise", {"tier": "weak"})).structured_content,
            "refusal": [refusal.is_error, refusal.content[0].text],
        }


async def main() -> None:
    print(json.dumps(await asyncio.gather(*map(use, sys.argv[1:]))))


asyncio.run(main())
