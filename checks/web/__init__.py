"""The checks that browser.py runs, and what they need."""
