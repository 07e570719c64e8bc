// A 3D level, drawn with depth into a picture of its own.

struct Face { corners: array<f32, 9>, colour: u32 }

@group(0) @binding(3) var<storage, read> faces: array<Face>;

struct FacePoint {
    @builtin(position) position: vec4f,
    @location(0) height: f32,
    @location(1) @interpolate(flat) colour: vec3f,
    @location(2) @interpolate(flat) upward: f32,
}

fn corner_of(face: u32, nth: u32) -> vec3f {
    return vec3f(faces[face].corners[3u * nth], faces[face].corners[3u * nth + 1u], faces[face].corners[3u * nth + 2u]);
}

@vertex
fn face_vertex(@builtin(vertex_index) vertex: u32) -> FacePoint {
    let face = vertex / 3u;
    let first = corner_of(face, 0u);
    let normal = normalize(cross(corner_of(face, 1u) - first, corner_of(face, 2u) - first));
    let light = 0.42 + 0.58 * dot(normal, vec3f(0.25, 0.85, 0.46));
    let point = corner_of(face, vertex % 3u);
    let colour = linear(unpack4x8unorm(faces[face].colour).rgb) * max(light, 0.16);
    return FacePoint(in_depth(in_picture(point)), point.y, colour, normal.y);
}

@fragment
fn face_fragment(in: FacePoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    // A ceiling is seen through from above, and a wall that is cut open is dark inside.
    if in.height > view.cut || !is_front && abs(in.upward) > 0.5 {
        discard;
    }
    let haze = mix(0.45, 2.0, saturate((in.height - view.heights.x) / (view.heights.y - view.heights.x)));
    return vec4f(select(vec3f(0.012, 0.016, 0.024), in.colour * haze, is_front), 1.0);
}
