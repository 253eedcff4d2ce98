"""A FastMCP server of small checks. With --http it prints its port, and asks for a token."""

import asyncio
import os
import socket
import sys

import uvicorn
from fastmcp import FastMCP
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier

HTTP = "--http" in sys.argv
auth = StaticTokenVerifier({"made-up-token": {"client_id": "test", "scopes": []}}) if HTTP else None
mcp = FastMCP("checks", auth=auth)


@mcp.tool
def is_multiple(number: str, of: int) -> bool:
    return int(number) % of == 0


@mcp.tool
def run(status: str) -> dict:
    return {"exit_code": int(status)}


@mcp.tool
def variables(names: str) -> str:
    return " ".join(os.environ.get(name, "unset") for name in names.split())


@mcp.tool
def search(query: str) -> list[str]:
    return [line for line in ["Otters hold hands.", "Owls turn their heads."] if query in line]


@mcp.tool
async def hang(text: str) -> str:
    await asyncio.sleep(100)
    return text


if HTTP:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(mcp.http_app(), log_level="error")).run([listener])
else:
    # The banner would look for updates on the network.
    mcp.run(show_banner=False)
