"""How outcomes respond to policies: the mechanism, its likelihood and its posterior."""
