//! What a query costs.
