"""One module per system, whose `probe(survey)` records its files and facts. Every module here is run."""
