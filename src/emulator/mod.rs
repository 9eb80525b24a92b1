//! Runs Fermi kernels without a GPU.
