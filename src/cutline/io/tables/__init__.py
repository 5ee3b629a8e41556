"""Tables that carry their own structure: frames, Parquet, JSON and workbooks."""
