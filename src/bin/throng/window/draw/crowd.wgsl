struct Figure {
    x: f32,
    y: f32,
    step: u32,
    heading_and_radius: u32,
    colour_and_look: u32,
}

@group(0) @binding(3) var<storage, read> figures: array<Figure>;

// Half the side of a sprite, in radii.
const REACH = 1.3;

fn centre_of(figure: Figure) -> vec2f {
    return in_pixels(vec2f(figure.x, figure.y) - unpack2x16snorm(figure.step) * 8.0 * view.lag);
}

// Alpha is 1 for a selected agent.
fn colour_of(figure: Figure) -> vec4f {
    return vec4f(linear(unpack4x8unorm(figure.colour_and_look).rgb), f32(figure.colour_and_look >> 31u));
}

struct SpritePoint {
    @builtin(position) position: vec4f,
    // From -1 to 1 across the sprite, then the same in the atlas.
    @location(0) @interpolate(linear) place: vec4f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn sprite_vertex(@builtin(vertex_index) vertex: u32) -> SpritePoint {
    let figure = figures[vertex / 3u];
    let colour = colour_of(figure);
    let reach = REACH * max(f32(figure.heading_and_radius >> 16u) / 2048.0 * view.scale, view.least_radius);
    let size = u32(clamp(log2(reach) - 1.4, 0.0, 4.0));
    let sprite = view.sprites[((figure.colour_and_look >> 24u) & 127u) * 5u + size];

    // A triangle round the body, or round its ring, has half the vertices of a square.
    let turn = vertex % 3u;
    let tip = select(vec2f(-1.0, 3.4641 * f32(turn) - 5.19615), vec2f(2.0, 0.0), turn == 0u);
    let local = tip * mix(0.86, 1.0, colour.a);
    let heading = unpack4x8snorm(figure.heading_and_radius).xy;
    let offset = (heading * local.x + vec2f(-heading.y, heading.x) * local.y) * reach;
    return SpritePoint(on_screen(centre_of(figure) + offset), vec4f(local, sprite.xy + local * sprite.zw), colour);
}

@fragment
fn sprite_fragment(in: SpritePoint) -> @location(0) vec4f {
    let texel = look_up(in.place.zw) * step(dot(in.place.xy, in.place.xy), 1.0);
    let body = vec4f(in.colour.rgb * texel.r + texel.g, texel.a);
    return mix(body, vec4f(1.0), texel.b * in.colour.a);
}

struct Speck {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) colour: vec3f,
}

@vertex
fn speck_vertex(@builtin(vertex_index) vertex: u32) -> Speck {
    let figure = figures[vertex];
    let colour = colour_of(figure);
    return Speck(on_screen(centre_of(figure)), mix(colour.rgb * 0.8, vec3f(1.0), colour.a));
}

@fragment
fn speck_fragment(in: Speck) -> @location(0) vec4f {
    return vec4f(in.colour, 1.0);
}
