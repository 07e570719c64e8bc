//! Map files and generators.
