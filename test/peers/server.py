from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

server = MCPServer("scales", instructions="Weights are in grams.")


class Weight(BaseModel):
    grams: int


@server.tool()
def weigh(crates: int, tare: int | None = None) -> Weight:
    """Weigh some crates"""
    if crates < 0:
        raise ValueError("There are no such crates")
    return Weight(grams=21 * crates - (tare or 0))


@server.resource("notes://{number}")
def note(number: str) -> str:
    return f"Note {number}"


@server.prompt()
def review(thing: str) -> str:
    return f"Review the {thing}"


server.run()
