"""Requests, checked and pinned to exact versions, as orders for workers."""
