struct Stroke {
    start: vec2f,
    end: vec2f,
    colour: u32,
    width: f32,
}

@group(0) @binding(3) var<storage, read> strokes: array<Stroke>;

struct StrokePoint {
    @builtin(position) position: vec4f,
    // In pixels: along the stroke, across it, its length and its radius.
    @location(0) @interpolate(linear) place: vec4f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn stroke_vertex(@builtin(vertex_index) vertex: u32) -> StrokePoint {
    let stroke = strokes[vertex / 6u];
    let start = in_pixels(stroke.start);
    let line = in_pixels(stroke.end) - start;
    let span = length(line);
    let along = select(vec2f(1.0, 0.0), line / span, span > 0.001);
    let radius = stroke.width * view.pixels_per_point / 2.0 + 0.5;
    let local = mix(vec2f(-radius), vec2f(span + radius, radius), corner(vertex % 6u));
    let pixels = start + along * local.x + vec2f(-along.y, along.x) * local.y;
    let colour = unpack4x8unorm(stroke.colour);
    let premultiplied = vec4f(linear(colour.rgb / max(colour.a, 0.004)), 1.0) * colour.a;
    return StrokePoint(on_screen(pixels), vec4f(local, span, radius), premultiplied);
}

@fragment
fn stroke_fragment(in: StrokePoint) -> @location(0) vec4f {
    let nearest = vec2f(clamp(in.place.x, 0.0, in.place.z), 0.0);
    return in.colour * saturate(in.place.w - distance(in.place.xy, nearest));
}
