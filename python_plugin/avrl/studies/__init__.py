"""`avrl reproduce` and `avrl report`: many runs, on local cores or a Ray cluster."""
