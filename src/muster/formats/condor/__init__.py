"""HTCondor's configuration language. reader.py is the way in."""
