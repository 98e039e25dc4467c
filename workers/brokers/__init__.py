"""How word of a job reaches a worker: over pipes, or through Redis."""
