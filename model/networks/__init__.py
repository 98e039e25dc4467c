"""The neural networks: CAG-ODE and TCFimt."""
