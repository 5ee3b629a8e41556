"""Each kind of result as a list of sections, from which every view picks."""
