//! The triangles of a moving mesh that may come near another shape, earliest first.
