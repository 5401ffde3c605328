"""`pdmcore annotate`: a local server, the page that it serves, and the model that learns."""
