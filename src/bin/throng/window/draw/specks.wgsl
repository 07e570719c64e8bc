// Shows the pixels that `scatter` in crowd.wgsl has written.

@group(0) @binding(3) var<storage, read> specks: array<u32>;

struct SpeckPoint {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) pixel: vec2f,
}

@vertex
fn speck_vertex(@builtin(vertex_index) vertex: u32) -> SpeckPoint {
    let pixel = corner(vertex) * 2.0 * view.half_size;
    return SpeckPoint(on_screen(pixel - view.half_size), pixel);
}

@fragment
fn speck_fragment(in: SpeckPoint) -> @location(0) vec4f {
    let speck = specks[i32(in.pixel.y) * viewport_size().x + i32(in.pixel.x)];
    if speck == 0u {
        discard;
    }
    let colour = colour_of(speck);
    return vec4f(mix(colour.rgb * 0.8, vec3f(1.0), colour.a), 1.0);
}
