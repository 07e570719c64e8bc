use bevy::prelude::*;
use throng::prelude::*;

use super::{app_with, run};

const NOTHING: ThrongGizmos = ThrongGizmos { agents: false, routes: false, velocities: false, walls: false };

/// The ends of the lines of one frame.
fn drawn(app: &mut App, enabled: bool, parts: ThrongGizmos) -> Vec<Vec3> {
    let mut store = app.world_mut().resource_mut::<GizmoConfigStore>();
    let (config, group) = store.config_mut::<ThrongGizmos>();
    (config.enabled, *group) = (enabled, parts);
    run(app, 2);
    let lines = app.world().resource::<Assets<GizmoAsset>>().iter();
    let ends = lines.flat_map(|(_, lines)| lines.list_positions.iter().chain(&lines.strip_positions));
    ends.copied().filter(|end| end.is_finite()).collect()
}

#[test]
fn each_part_is_drawn_in_its_place_on_either_plane() {
    for (plane, height) in [(Plane::XY, Vec3::Z * 7.0), (Plane::XZ, Vec3::Y * 7.0)] {
        let mut app = app_with(AssetPlugin::default());
        app.init_asset::<GizmoAsset>().add_plugins(ThrongGizmosPlugin);
        let mut grid = NavGrid::new(Grid::new(20, 20).unwrap()).with_cell_size(2.0).with_rows_down().on_plane(plane);
        grid.block(Area::cell(ivec2(8, 10)));
        let place = |x, y| grid.translation(vec2(x, y)) + height;
        let (start, goal) = (place(21.0, -21.0), place(35.0, -21.0));
        let corners = [place(16.0, -20.0), place(18.0, -20.0), place(16.0, -22.0), place(18.0, -22.0)];
        let order = Destination::point(vec2(35.0, -21.0));
        let agent = app.world_mut().spawn((Agent::new(0.8, 1.0), Transform::from_translation(start), order)).id();
        app.world_mut().spawn(grid);
        run(&mut app, 5);
        let centre = |app: &App| app.world().get::<Transform>(agent).unwrap().translation;

        let walls = drawn(&mut app, true, ThrongGizmos { walls: true, ..NOTHING });
        assert!(walls.len() >= 6 && walls.iter().all(|end| corners.contains(end)), "{walls:?}");
        let circle = drawn(&mut app, true, ThrongGizmos { agents: true, ..NOTHING });
        let on_rim = |offset: Vec3| (offset.length() - 0.8).abs() < 1e-3 && offset.dot(height).abs() < 1e-3;
        assert!(circle.len() > 8 && circle.iter().all(|&end| on_rim(end - centre(&app))), "{circle:?}");
        let route = drawn(&mut app, true, ThrongGizmos { routes: true, ..NOTHING });
        assert_eq!(route, [centre(&app), goal]);
        let arrow = drawn(&mut app, true, ThrongGizmos { velocities: true, ..NOTHING });
        assert!(arrow[0] == centre(&app) && (arrow[1] - arrow[0]).normalize().x > 0.9, "{arrow:?}");
        assert!(drawn(&mut app, false, default()).is_empty());
    }
}
