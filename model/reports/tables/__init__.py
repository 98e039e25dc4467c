"""Rows for batches, forecast hubs and spreadsheets."""
