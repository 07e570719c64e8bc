struct Instance {
    x: f32,
    y: f32,
    step: u32,
    heading_and_radius: u32,
    colour_and_look: u32,
}

@group(0) @binding(3) var<storage, read> instances: array<Instance>;

// Half the side of a sprite, in radii.
const REACH = 1.3;

fn centre_of(instance: Instance) -> vec2f {
    return in_pixels(vec2f(instance.x, instance.y) - unpack2x16snorm(instance.step) * 8.0 * view.lag);
}

// In pixels.
fn radius_of(instance: Instance) -> f32 {
    return max(f32(instance.heading_and_radius >> 16u) / 2048.0 * view.scale, view.least_radius);
}

struct SpritePoint {
    @builtin(position) position: vec4f,
    // From -1 to 1 across the sprite, then the same in the atlas.
    @location(0) @interpolate(linear) place: vec4f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn sprite_vertex(@builtin(vertex_index) vertex: u32) -> SpritePoint {
    let instance = instances[vertex / 3u];
    let colour = colour_of(instance.colour_and_look);
    let reach = REACH * radius_of(instance);
    let size = u32(clamp(log2(reach) - 1.4, 0.0, 4.0));
    let sprite = view.sprites[((instance.colour_and_look >> 24u) & 127u) * 5u + size];

    // A triangle round the body, or round its ring, has half the vertices of a square.
    let turn = vertex % 3u;
    let tip = select(vec2f(-1.0, 3.4641 * f32(turn) - 5.19615), vec2f(2.0, 0.0), turn == 0u);
    let local = tip * mix(0.86, 1.0, colour.a);
    let heading = unpack4x8snorm(instance.heading_and_radius).xy;
    let offset = (heading * local.x + vec2f(-heading.y, heading.x) * local.y) * reach;
    return SpritePoint(on_screen(centre_of(instance) + offset), vec4f(local, sprite.xy + local * sprite.zw), colour);
}

@fragment
fn sprite_fragment(in: SpritePoint) -> @location(0) vec4f {
    let texel = look_up(in.place.zw) * step(dot(in.place.xy, in.place.xy), 1.0);
    let body = vec4f(in.colour.rgb * texel.r + texel.g, texel.a);
    return mix(body, vec4f(1.0), texel.b * in.colour.a);
}

@group(0) @binding(4) var<storage, read_write> points: array<atomic<u32>>;

// Writes each agent straight into the one or four pixels that it covers.
@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= view.count {
        return;
    }
    let instance = instances[id.x];
    let side = select(1, 2, radius_of(instance) > 0.75);
    let first = vec2i(floor(centre_of(instance) + view.half_size - 0.5 * f32(side - 1)));
    let size = viewport_size();
    for (var part = 0; part < side * side; part++) {
        let pixel = first + vec2i(part & 1, part >> 1);
        if all(pixel >= vec2i(0)) && all(pixel < size) {
            // The highest wins, so that a shared pixel does not flicker and a selected agent shows.
            atomicMax(&points[pixel.y * size.x + pixel.x], instance.colour_and_look);
        }
    }
}
