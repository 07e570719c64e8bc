struct MapPoint {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn map_vertex(@builtin(vertex_index) vertex: u32) -> MapPoint {
    let reach = view.half_size / view.scale;
    let place = clamp(view.centre + (corner(vertex) * 2.0 - 1.0) * reach, vec2f(0.0), view.map_size);
    return MapPoint(on_screen(in_pixels(place)), place);
}

@fragment
fn map_fragment(in: MapPoint) -> @location(0) vec4f {
    // Cells are flat, and blend only across the one pixel where two meet.
    let seam = round(in.place);
    let to_seam = (in.place - seam) * max(view.scale, 1.0);
    let cell = look_up((seam + clamp(to_seam, vec2f(-0.5), vec2f(0.5))) / view.map_size);

    // Light comes from the top left: it catches the near edge of a wall, which casts a shadow.
    let towards_light = vec2f(0.22, 0.34) * max(1.0, 4.0 / view.scale);
    let shelter = look_up((in.place - towards_light) / view.map_size).a;
    let light = mix(1.0 - 0.62 * shelter, 1.5 - 0.45 * shelter, cell.a);

    let on_line = saturate(1.0 - min(abs(to_seam.x), abs(to_seam.y))) * (1.0 - cell.a);
    let ruling = on_line * saturate((view.scale - 7.0) / 24.0) * 0.45;
    return vec4f(cell.rgb * (light + ruling), 1.0);
}
