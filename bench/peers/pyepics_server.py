"""The baseline: a minimal MCP server on the official Python SDK and pyepics."""

import json

import epics
from mcp.server.fastmcp import FastMCP

server = FastMCP("baseline", log_level="ERROR")


@server.tool(structured_output=False)
def get_pv(pv_name: str = "", pv_names: list[str] = []) -> str:
    """Read one PV or many."""
    if pv_names:
        return json.dumps({"values": dict(zip(pv_names, epics.caget_many(pv_names)))})
    return json.dumps({"value": epics.caget(pv_name)})


server.run()
