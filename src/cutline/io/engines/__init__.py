"""Tables that stay with a database, a query engine or a cloud store, and come a few columns at a time."""
