"""Files that carry their own structure: Parquet, Arrow, JSON, NumPy archives and workbooks."""
