"""What routes share in reading requests and writing replies."""
