"""The default forecast under contagion: CAG-ODE networks on top of the effect model."""
