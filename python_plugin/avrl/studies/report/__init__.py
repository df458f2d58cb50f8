"""`avrl report`: turns runs into one HTML page, with CSV beside it."""
