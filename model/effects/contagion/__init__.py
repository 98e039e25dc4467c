"""Effects on something that grows by itself, such as an epidemic or a tumour."""
