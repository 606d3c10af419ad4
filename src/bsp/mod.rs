//! Binary space partitions.
