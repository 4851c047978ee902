apiVersion: v2
name: argus
description: An MCP server for an accelerator control room
type: application
version: 0.1.0
appVersion: "0.1.0"
