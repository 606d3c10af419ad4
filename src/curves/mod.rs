//! Where surfaces cross.
