"""The back end: settings, the catalog, stored files, the cache, jobs and their tasks."""
