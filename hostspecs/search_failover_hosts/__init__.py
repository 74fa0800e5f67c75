"""How agent hosts and people reach the gateway: MCP, the command line and the settings page."""

__version__ = "0.3.0"
