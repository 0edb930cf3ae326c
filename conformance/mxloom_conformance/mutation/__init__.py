"""Automatic mutation testing: measures how many random changes to the product the suite notices."""
