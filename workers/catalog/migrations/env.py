"""Alembic's entry point. The caller holds the connection, its transaction and the lock."""

from alembic import context

from workers.catalog.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
