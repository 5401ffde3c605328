"""How Sphinx builds the manual. Run `make docs`."""

import sys
from pathlib import Path

import pdmcore

sys.path.append(str(Path(__file__).parent))  # for command_parser.py

project = "pdmcore"
release = pdmcore.__version__
html_theme = "furo"
html_show_copyright = False
html_show_sourcelink = False

extensions = [
    "breathe",
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinxcontrib.autoprogram",
]
# The pages link to headings as a plain Markdown viewer does.
myst_heading_anchors = 3
smartquotes = False  # It would turn the dashes of --force into one.
highlight_language = "none"

default_role = "code"
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
# The docstrings give shapes and units, which say more than the annotations do.
autodoc_typehints = "none"
napoleon_use_ivar = True
napoleon_use_param = False

breathe_projects = {"pdmcore": "../build/doxygen/xml"}
breathe_default_project = "pdmcore"
breathe_domain_by_extension = {"h": "c"}
breathe_default_members = ("members", "undoc-members")
