"""What the page draws, as plain data. `web/src/protocol.ts` gives the same shapes as types."""
