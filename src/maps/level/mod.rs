//! Levels with storeys, bridges and stairs, baked from triangles. Y is up.
//!
//! ```
//! use bevy::prelude::*;
//! use throng::maps::level::{self, BakeSettings};
//! use throng::prelude::*;
//!
//! let [a, b, c, d] = [vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 8.0), vec3(20.0, 5.0, 8.0), vec3(20.0, 5.0, 0.0)];
//! let mut ramp = NavGrid::new(level::bake(&[[a, b, c], [a, c, d]], &BakeSettings::default())?);
//! let top = ramp.nearest_free(&Agent::default(), vec3(16.0, 4.5, 4.0)).unwrap();
//! assert!(top.distance(vec3(16.0, 4.0, 4.0)) < 0.05);
//! # Ok::<(), throng::maps::MapError>(())
//! ```

mod baking;
mod files;
#[cfg(feature = "formats")]
mod formats;
mod leaps;
mod navmesh;
mod settings;
mod voxels;

pub use baking::{MAX_PLAN_SIDE, Patch, bake};
pub(super) use files::read_from;
pub use files::{Import, Up, is_level, read};
pub use settings::BakeSettings;

/// Its corners go anticlockwise when seen from outside, as in glTF and Bevy.
pub type Triangle = [glam::Vec3; 3];
