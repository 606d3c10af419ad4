//! Deformation and the cost model.
