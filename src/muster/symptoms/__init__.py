"""From what a log says to what can cause it. One module lists each system's messages."""
