//! Reads the triangles of glTF and OBJ files.

use std::path::Path;

use glam::{DMat4, Mat4, Vec3};
use smallvec::SmallVec;

use super::Triangle;
use crate::maps::MapError;
use crate::maps::files::{Files, extension};

/// The most triangles that are read.
const MOST_TRIANGLES: usize = 20_000_000;
/// How deep a scene's nodes may nest.
const DEEPEST: usize = 256;

pub(super) fn parse(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Vec<Triangle>, MapError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if extension(path) == "obj" { from_obj(&String::from_utf8_lossy(bytes)) } else { from_gltf(files, path, bytes) }
}

fn from_obj(text: &str) -> Result<Vec<Triangle>, MapError> {
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let read = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()));
    let (models, _) = read.map_err(|error| MapError::new(format_args!("this is not a sound OBJ file: {error}")))?;
    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in &models {
        let mut corners = mesh.indices.iter().map(|&index| Vec3::from_slice(&mesh.positions[3 * index as usize..]));
        // There are no arities if all faces are triangles.
        for nth in 0.. {
            let arity = mesh.face_arities.get(nth).map_or(3, |&arity| arity as usize);
            match &corners.by_ref().take(arity).collect::<SmallVec<_, 4>>()[..] {
                [] => break,
                &[a, b, c] => triangles.push([a, b, c]),
                polygon => triangles.extend(triangulate(polygon)),
            }
        }
    }
    Ok(triangles)
}

/// A face may be concave, so a fan would cover too much.
fn triangulate(polygon: &[Vec3]) -> Vec<Triangle> {
    let normal_of = |[a, b, c]: Triangle| (b - a).cross(c - a);
    let normal: Vec3 = polygon.array_windows().map(|&[b, c]| normal_of([polygon[0], b, c])).sum();
    let (axis, mut indices) = (normal.abs().max_position(), Vec::<usize>::new());
    let flat = polygon.iter().map(|corner| [1, 2].map(|nth| f64::from(corner[(axis + nth) % 3])));
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    let ears = indices.as_chunks().0.iter().map(|ear: &[usize; 3]| ear.map(|index| polygon[index]));
    let facing = |ear @ [a, b, c]: Triangle| if normal_of(ear).dot(normal) < 0.0 { [a, c, b] } else { ear };
    ears.map(facing).collect()
}

fn from_gltf(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<Vec<Triangle>, MapError> {
    let unsound = |error: gltf::Error| MapError::new(format_args!("this is not a glTF file that can be read: {error}"));
    let gltf::Gltf { document, mut blob } = gltf::Gltf::from_slice(bytes).map_err(unsound)?;
    let buffer = |buffer: gltf::Buffer| match buffer.source() {
        gltf::buffer::Source::Uri(name) if !name.starts_with("data:") => {
            files(&path.with_file_name(name.replace("%20", " ")))
        }
        source => gltf::buffer::Data::from_source_and_blob(source, None, &mut blob).map(|it| it.0).map_err(unsound),
    };
    let buffers: Vec<_> = document.buffers().map(buffer).collect::<Result<_, _>>()?;
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut open: Vec<_> = scene.iter().flat_map(gltf::Scene::nodes).map(|node| (node, DMat4::IDENTITY, 0)).collect();
    let mut triangles = Vec::new();
    while let Some((node, parent, depth)) = open.pop() {
        let pose = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            add_primitive(&primitive, &buffers, pose, &mut triangles)?;
        }
        if depth > DEEPEST || triangles.len() > MOST_TRIANGLES {
            return Err(MapError::new("the scene has over 20,000,000 triangles, or its nodes nest in a circle"));
        }
        open.extend(node.children().map(|child| (child, pose, depth + 1)));
    }
    Ok(triangles)
}

fn add_primitive(
    primitive: &gltf::Primitive,
    buffers: &[Vec<u8>],
    pose: DMat4,
    out: &mut Vec<Triangle>,
) -> Result<(), MapError> {
    use gltf::mesh::Mode;
    let damaged = || MapError::new("a mesh refers to vertices that the file does not have");
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let positions = reader.read_positions().ok_or_else(damaged)?;
    let positions: Vec<_> = positions.map(|it| pose.transform_point3(Vec3::from(it).as_dvec3()).as_vec3()).collect();
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(damaged)?.into_u32().collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let pairs = (0..indices.len().saturating_sub(2)).map(|nth| (nth, [indices[nth + 1], indices[nth + 2]]));
    let faces: Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => pairs.map(|(nth, rest)| [indices[nth], rest[nth % 2], rest[1 - nth % 2]]).collect(),
        Mode::TriangleFan => pairs.map(|(_, [b, c])| [indices[0], b, c]).collect(),
        _ => Vec::new(),
    };
    // A mirror turns faces inside out.
    let order = if pose.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    for face in faces {
        let [a, b, c] = order.map(|corner| positions.get(face[corner] as usize).copied().ok_or_else(damaged));
        out.push([a?, b?, c?]);
    }
    Ok(())
}
