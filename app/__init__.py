"""What people touch: HTTP routes, the command line and the dashboard."""
