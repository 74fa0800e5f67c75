"""The local fetch engine. Only `engine` imports the gateway, so a child process that converts starts fast."""
