"""Trains the named stored models again."""

import sys

from support.models import remake

for kind in sys.argv[1:]:
    remake(kind)
