"""Label files: one module a format, and `loading` and `saving`, which drive them."""
