"""Places to keep the ledger. They hold bytes and know none of its rules."""
