//! The reference shelf.
