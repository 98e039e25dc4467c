"""CAG-ODE: an encoder, treatment fusing, and coupled ODEs for nodes and edges."""
