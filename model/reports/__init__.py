"""Sentences, cautions, tables and exports. Everything that a reader sees is worded here."""
