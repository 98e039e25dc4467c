"""A yardstick that others wrote: Covasim, an agent-based model of COVID-19."""
