"""Prints what the server that the arguments start has to offer."""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        hello = await session.initialize()
        seen = {
            "instructions": hello.instructions,
            "tools": [tool.name for tool in (await session.list_tools()).tools],
            "weight": json.loads((await session.call_tool("py_weigh", {"crates": 2})).content[0].text),
            "isError": (await session.call_tool("py_weigh", {"crates": -1})).is_error,
            "note": (await session.read_resource("notes://7")).contents[0].text,
            "prompt": (await session.get_prompt("py_review", {"thing": "crate"})).messages[0].content.text,
        }
    print(json.dumps(seen))


asyncio.run(main())
