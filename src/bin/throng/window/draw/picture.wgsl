// Shows a picture that is as large as the viewport.

struct PicturePoint {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) uv: vec2f,
}

@vertex
fn picture_vertex(@builtin(vertex_index) vertex: u32) -> PicturePoint {
    return PicturePoint(on_screen((2.0 * corner(vertex) - 1.0) * view.half_size), corner(vertex));
}

@fragment
fn picture_fragment(in: PicturePoint) -> @location(0) vec4f {
    return look_up(in.uv);
}
