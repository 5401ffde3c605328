"""Training a heat-map network. Only this folder imports JAX."""
