"""The worlds that an attribution solves, and the shares that follow from them."""
