"""An answer as one printable page."""
