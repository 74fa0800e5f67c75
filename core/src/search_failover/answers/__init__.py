"""One search, one page or one usage report: cached, shared and untrimmed. A failure is a value."""
