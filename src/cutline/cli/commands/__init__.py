"""The commands. Each gathers its options, calls the library and prints."""
