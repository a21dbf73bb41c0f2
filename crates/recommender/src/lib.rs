//! Kernels, rankers and evaluation over the user, link and tag cube.
