"""`avrl reproduce`: trains and tests every condition of a study, on local cores or a Ray cluster."""
