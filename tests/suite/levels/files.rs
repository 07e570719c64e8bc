//! Levels from files.

use std::fmt::Write;

use base64::prelude::*;
use bevy::prelude::*;
use serde_json::json;
use throng::maps::level::{self, Import, Triangle, Up};

use super::{bridge, triangles};

pub fn obj(triangles: &[Triangle]) -> String {
    let mut text = String::from("# a level\nmtllib absent.mtl\n");
    for triangle in triangles {
        triangle.iter().for_each(|Vec3 { x, y, z }| writeln!(text, "v {x} {y} {z}").unwrap());
        text += "f -3 -2 -1\n";
    }
    text
}

fn read(name: &str, contents: &str, import: Import) -> Result<Vec<Triangle>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    std::fs::write(folder.path().join("the mesh.bin"), bytemuck::cast_slice(&triangles(&bridge()))).unwrap();
    level::read(folder.path().join(name), import).map_err(|error| error.to_string())
}

#[test]
fn an_obj_file_is_read_however_it_was_saved() {
    let (level, text) = (triangles(&bridge()), obj(&triangles(&bridge())));
    assert_eq!(read("a.obj", &text, default()), Ok(level.clone()));
    assert_eq!(read("A.OBJ", &format!("\u{feff}{}", text.replace('\n', " \r\n\r\n")), default()), Ok(level));
    assert!(read("a.obj", "v 0 0 0\nf 1 2 3", default()).unwrap_err().contains("a.obj: this is not a sound OBJ file"));
}

#[test]
fn another_up_axis_is_noticed_and_can_be_turned() {
    let level = triangles(&bridge());
    let on_its_side = obj(&level.iter().map(|it| it.map(|it| vec3(it.x, -it.z, it.y) * 4.0)).collect::<Vec<_>>());
    assert!(read("a.obj", &on_its_side, default()).unwrap_err().contains("Z up"));
    assert_eq!(read("a.obj", &on_its_side, Import { up: Some(Up::Z), scale: Some(0.25) }), Ok(level));
}

#[test]
fn a_gltf_scene_is_placed_by_its_nodes() {
    let level = triangles(&bridge());
    let scene = |uri: &str, children: &[u32]| {
        let (count, bytes) = (3 * level.len(), size_of_val(&level[..]));
        let accessor = json!({"bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3", "min": [0, 0, 0], "max": [60, 4, 30]});
        json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
            "nodes": [{"translation": [0, 2, 0], "children": children}, {"mesh": 0, "scale": [-1, 1, 1]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "accessors": [accessor],
            "bufferViews": [{"buffer": 0, "byteLength": bytes}], "buffers": [{"uri": uri, "byteLength": bytes}],
        })
        .to_string()
    };
    let mirrored = level.iter().map(|&[a, b, c]| [a, c, b].map(|it| vec3(-it.x, it.y + 2.0, it.z))).collect::<Vec<_>>();
    let embedded =
        format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytemuck::cast_slice(&level)));
    for uri in ["the%20mesh.bin", &embedded] {
        assert_eq!(read("a.gltf", &scene(uri, &[1]), default()), Ok(mirrored.clone()));
    }
    assert!(read("a.gltf", &scene("absent.bin", &[1]), default()).unwrap_err().contains("absent.bin"));
    assert!(read("a.gltf", &scene(&embedded, &[0, 0]), default()).unwrap_err().contains("circle"));
    assert!(read("a.glb", "glTF", default()).unwrap_err().contains("not a glTF file"));
}

#[test]
fn a_concave_face_covers_just_its_own_area_and_keeps_its_side() {
    let corners = [(0, 0), (0, 20), (5, 20), (5, 5), (15, 5), (15, 20), (20, 20), (20, 0)];
    let vertices = corners.map(|(x, z)| format!("v {x} 0 {z}\n")).concat();
    for (face, area) in [("f 1 2 3 4 5 6 7 8", 250.0), ("f 8 7 6 5 4 3 2 1", -250.0)] {
        let triangles = read("u.obj", &format!("{vertices}{face}"), default()).unwrap();
        let areas: Vec<_> = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).y / 2.0).collect();
        assert!(areas.iter().sum::<f32>() == area && areas.iter().all(|it| it * area >= 0.0), "{areas:?}");
    }
}
