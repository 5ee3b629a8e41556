"""Results as sentences, tables, code and figures."""
