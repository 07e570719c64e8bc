// The agents in a 3D level: upright capsules, each drawn on a card that faces the viewer.

struct Figure { x: f32, z: f32, step: u32, heading_and_radius: u32, colour_and_look: u32, y: f32 }

@group(0) @binding(3) var<storage, read> figures: array<Figure>;

// The length of its straight part, in radii.
const TRUNK = 1.9;

struct FigurePoint {
    @builtin(position) position: vec4f,
    // In radii from the middle of its foot, and how far up that of its head is.
    @location(0) @interpolate(linear) place: vec3f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn figure_vertex(@builtin(vertex_index) vertex: u32) -> FigurePoint {
    let figure = figures[vertex / 6u];
    let radius = max(f32(figure.heading_and_radius >> 16u) / 2048.0, view.least_radius / view.scale);
    let back = unpack2x16snorm(figure.step) * 8.0 * view.lag;
    let foot = vec3f(figure.x - back.x, figure.y + radius, figure.z - back.y);
    let local = corner(vertex % 6u);
    let axis = in_picture(foot + vec3f(0.0, local.y * TRUNK * radius, 0.0));
    let offset = vec2f(2.0 * local.x - 1.0, 1.0 - 2.0 * local.y);
    let trunk = -TRUNK * view.projection[1].y;
    let position = in_depth(axis + radius * vec3f(offset, -0.9)) * f32(figure.y <= view.cut);
    return FigurePoint(position, vec3f(offset.x, local.y * trunk - offset.y, trunk), colour_of(figure.colour_and_look));
}

@fragment
fn figure_fragment(in: FigurePoint) -> @location(0) vec4f {
    let out = vec2f(in.place.x, in.place.y - clamp(in.place.y, 0.0, in.place.z));
    let squared = dot(out, out);
    if squared > 1.0 {
        discard;
    }
    let light = 0.2 + 0.8 * saturate(dot(vec3f(out, sqrt(1.0 - squared)), vec3f(-0.3, 0.5, 0.81)));
    return vec4f(mix(in.colour.rgb * light, vec3f(1.0), in.colour.a * step(0.5, squared)), 1.0);
}
