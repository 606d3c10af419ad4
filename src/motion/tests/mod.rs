//! Tests of casts and collision response.

mod cast;
mod drag;
mod response;
