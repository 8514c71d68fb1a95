"""Reading, preparing, releasing and printing a problem set."""
