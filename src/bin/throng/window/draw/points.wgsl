// Shows the pixels that `scatter` in crowd.wgsl has written.

@group(0) @binding(3) var<storage, read> points: array<u32>;

struct PointVertex {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) pixel: vec2f,
}

@vertex
fn point_vertex(@builtin(vertex_index) vertex: u32) -> PointVertex {
    let pixel = corner(vertex) * 2.0 * view.half_size;
    return PointVertex(on_screen(pixel - view.half_size), pixel);
}

@fragment
fn point_fragment(in: PointVertex) -> @location(0) vec4f {
    let point = points[i32(in.pixel.y) * viewport_size().x + i32(in.pixel.x)];
    if point == 0u {
        discard;
    }
    let colour = colour_of(point);
    return vec4f(mix(colour.rgb * 0.8, vec3f(1.0), colour.a), 1.0);
}
