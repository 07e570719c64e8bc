//! From a file to triangles that have Y up.

use std::path::Path;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Triangle;
#[cfg(feature = "formats")]
use super::formats::parse;
use crate::grid::require;
use crate::maps::MapError;
use crate::maps::files::{Files, extension, read_file};

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// As in glTF and Bevy.
    Y,
    /// As in Blender and most CAD programs. The level is turned so that its Y points along -Z.
    Z,
}

/// How to take a file's coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Import {
    /// Without it Y is up, and a level that seems to lie on its side is refused.
    pub up: Option<Up>,
    /// A factor on every coordinate, such as 0.01 for centimetres.
    pub scale: Option<f32>,
}

/// Whether a file's extension is that of a level: `.glb`, `.gltf` or `.obj`.
pub fn is_level(path: impl AsRef<Path>) -> bool {
    matches!(extension(path.as_ref()).as_str(), "glb" | "gltf" | "obj")
}

/// Reads the triangles of a `.glb`, `.gltf` or `.obj` file. It needs the `formats` feature.
pub fn read(path: impl AsRef<Path>, import: Import) -> Result<Vec<Triangle>, MapError> {
    let path = path.as_ref();
    read_from(&mut read_file, path, &read_file(path)?, import).map_err(|error| error.in_file(path))
}

pub(in crate::maps) fn read_from(
    files: &mut Files,
    path: &Path,
    bytes: &[u8],
    import: Import,
) -> Result<Vec<Triangle>, MapError> {
    let scale = import.scale.unwrap_or(1.0);
    require(scale > 0.0 && scale.is_finite(), "the scale", scale, "above 0")?;
    let mut triangles = parse(files, path, bytes)?;
    if import.up.is_none() && lies_on_its_side(&triangles) {
        return Err(MapError::new("the level seems to have Z up, not Y: export it again, or say which axis is up"));
    }
    for corner in triangles.as_flattened_mut() {
        *corner = scale * if import.up == Some(Up::Z) { Vec3::new(corner.x, corner.z, -corner.y) } else { *corner };
    }
    Ok(triangles)
}

/// A level is wide and low, and its floors are its largest faces.
fn lies_on_its_side(triangles: &[Triangle]) -> bool {
    let normals = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a));
    let facing: Vec3 = normals.map(|normal| normal.max(Vec3::ZERO)).sum();
    let [min, max] =
        [Vec3::min, Vec3::max].map(|pick| triangles.as_flattened().iter().copied().reduce(pick).unwrap_or_default());
    facing.z > facing.y.max(facing.x) && 1.5 * (max - min).z < (max - min).y.min((max - min).x)
}

#[cfg(not(feature = "formats"))]
fn parse(_: &mut Files, _: &Path, _: &[u8]) -> Result<Vec<Triangle>, MapError> {
    Err(MapError::new("this format needs the `formats` feature"))
}
