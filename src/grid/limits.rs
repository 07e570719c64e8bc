//! How large a map and a body may be.

/// The longest side of a grid, in cells.
pub const MAX_SIDE: u32 = 8192;
/// The largest radius of a body, in cells.
pub const MAX_RADIUS: f32 = 16.0;
