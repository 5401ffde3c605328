"""The recipe of `ready:hand`. Run it as `python -m recipes.hand SOURCES WORK`."""
