// Goes before each of the other shaders.

struct View {
    centre: vec2f,
    half_size: vec2f,
    map_size: vec2f,
    scale: f32,
    pixels_per_point: f32,
    lag: f32,
    least_radius: f32,
    count: u32,
    cut: f32,
    // The lowest and the highest point of a level, and how deep it can be in the picture.
    heights: vec4f,
    projection: mat4x4f,
    sprites: array<vec4f, 30>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;

// From cells to pixels, counted from the middle of the viewport.
fn in_pixels(place: vec2f) -> vec2f {
    return (place - view.centre) * view.scale;
}

fn on_screen(pixels: vec2f) -> vec4f {
    return vec4f(pixels / view.half_size * vec2f(1.0, -1.0), 0.0, 1.0);
}

fn in_picture(point: vec3f) -> vec3f {
    return (view.projection * vec4f(point, 1.0)).xyz;
}

fn in_depth(place: vec3f) -> vec4f {
    return vec4f(on_screen(in_pixels(place.xy)).xy, 0.5 + place.z / view.heights.z, 1.0);
}

// The corners of the unit square, as two triangles.
fn corner(vertex: u32) -> vec2f {
    return vec2f(vec2u(0x32u >> vertex, 0x2cu >> vertex) & vec2u(1u));
}

fn linear(srgb: vec3f) -> vec3f {
    return srgb * (srgb * (srgb * 0.305306 + 0.682171) + 0.012523);
}

fn look_up(uv: vec2f) -> vec4f {
    return textureSampleLevel(image, smoothly, uv, 0.0);
}

// Of an instance. Alpha is 1 if it is selected.
fn colour_of(colour_and_look: u32) -> vec4f {
    return vec4f(linear(unpack4x8unorm(colour_and_look).rgb), f32(colour_and_look >> 31u));
}

fn viewport_size() -> vec2i {
    return vec2i(ceil(2.0 * view.half_size));
}
