"""Label files, with one module for each format. `pdmcore.data` loads and saves through them."""
