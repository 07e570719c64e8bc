//! What counts as a floor, and what is refused.

use bevy::prelude::*;
use throng::maps::level::{self, BakeSettings, Patch};
use throng::prelude::*;
use throng::scenario::{Side, Solid};

use super::{baked, bridge, ramp, slab, triangles};
use crate::game::Game;

/// Whether the far end of a lane can be reached, at some height, past some solids.
fn is_passed(solids: &[Solid], height: f32, settings: BakeSettings) -> bool {
    let solids = [&[slab(0.0, [0.0, 0.0, 8.0, 4.0]), slab(height, [12.0, 0.0, 8.0, 4.0])], solids].concat();
    let mut grid = NavGrid::new(level::bake(&triangles(&solids), &settings).unwrap());
    grid.is_reachable(&Agent::default(), vec3(2.0, 0.0, 2.0), vec3(18.0, height, 2.0))
}

const GAP: [f32; 4] = [8.0, 0.0, 4.0, 4.0];

#[test]
fn steps_slopes_headroom_and_doors_have_their_limits() {
    let usual = BakeSettings::default();
    assert_eq!([0.5, 0.55].map(|step| is_passed(&[slab(0.0, GAP)], step, usual)), [true, false]);
    assert!(is_passed(&[slab(0.0, GAP)], 0.8, BakeSettings { step: 0.8, ..usual }));
    let climb = |height, settings| is_passed(&[ramp([0.0, height], GAP, Side::PlusX)], height, settings);
    assert_eq!(
        [climb(4.0, usual), climb(4.3, usual), climb(6.5, BakeSettings { slope: 60.0, ..usual })],
        [true, false, true]
    );
    assert_eq!([1.8, 1.75].map(|room| is_passed(&[slab(0.0, GAP), slab(room + 0.25, GAP)], 0.0, usual)), [true, false]);
    let door = |width: f32| {
        [
            slab(0.0, GAP),
            Solid::new(vec3(9.0, 0.0, 0.0), vec3(9.1, 3.0, 1.0)),
            Solid::new(vec3(9.0, 0.0, 1.0 + width), vec3(9.1, 3.0, 4.0)),
        ]
    };
    assert_eq!([1.0, 0.75].map(|width| is_passed(&door(width), 0.0, usual)), [true, false]);
}

#[test]
fn drops_and_jumps_become_links_within_their_limits() {
    let leaping = |drop, jump| BakeSettings { drop, jump, ..default() };
    let pit = [slab(-3.0, GAP)];
    assert_eq!([0.0, 2.9, 3.1].map(|drop| is_passed(&pit, -3.0, leaping(drop, 0.0))), [false, false, true]);
    assert!(!is_passed(&[slab(0.0, GAP)], 3.0, leaping(9.0, 9.0)));
    assert_eq!([3.5, 4.0].map(|jump| is_passed(&[], 0.0, leaping(0.0, jump))), [false, true]);
    assert!(!is_passed(&[Solid::new(vec3(10.0, -5.0, -1.0), vec3(10.1, 3.0, 5.0))], 0.0, leaping(0.0, 5.0)));

    let mut game = Game::new(level::bake(&triangles(&bridge()), &leaping(5.0, 0.0)).unwrap());
    let [down, up] =
        [[4.0, 0.0], [0.0, 4.0]].map(|[from, to]| game.march(vec3(30.0, from, 15.0), vec3(30.0, to, 15.0)));
    assert!(game.until_arrived(5.0, &[down]) < game.until_arrived(20.0, &[up]));
}

#[test]
fn a_navigation_mesh_keeps_its_doors_and_its_thin_walls() {
    let quad = |area| slab(0.0, area).triangles().into_iter().take(2);
    let rooms = [[0.4, 0.4, 5.2, 9.2], [6.4, 0.4, 5.2, 9.2], [5.6, 8.1, 0.8, 0.3]];
    let mesh: Vec<_> = rooms.into_iter().flat_map(quad).collect();
    let mut grid = NavGrid::new(level::bake(&mesh, &BakeSettings { navmesh_radius: Some(0.4), ..default() }).unwrap());
    let route = grid.route(&Agent::default(), vec3(5.0, 0.0, 1.0), vec3(7.0, 0.0, 1.0));
    assert!(
        route.waypoints.iter().any(|it| it.z > 8.0) && route.waypoints.last() == Some(&vec3(7.0, 0.0, 1.0)),
        "{route:?}"
    );
}

#[test]
fn a_crowd_goes_round_a_bridge_that_falls_and_over_one_that_is_built() {
    let (mut game, settings) = (Game::new(baked(&bridge())), BakeSettings::default());
    let rebuild = |game: &mut Game, solids: &[Solid]| {
        Patch::bake(&triangles(solids), [vec3(28.0, 0.0, 12.0), vec3(32.0, 0.0, 18.0)], &settings)
            .unwrap()
            .apply(&mut game.grid())
            .unwrap();
    };
    let mut broken = bridge();
    broken.splice(2..3, [slab(4.0, [16.0, 12.0, 12.0, 6.0]), slab(4.0, [32.0, 12.0, 12.0, 6.0])]);
    let walker = game.march(vec3(20.0, 4.0, 15.0), vec3(40.0, 4.0, 15.0));
    game.run(1.0);
    rebuild(&mut game, &broken);
    assert!(game.until_arrived_on(&broken, 40.0, &[walker]) > 20.0);
    rebuild(&mut game, &bridge());
    game.give(walker, Destination::point(vec3(20.0, 4.0, 15.0)));
    assert!(game.until_arrived_on(&bridge(), 40.0, &[walker]) < 8.0);
}

#[test]
fn what_cannot_be_baked_is_refused_with_its_cause() {
    let refusal = |triangles: &[_], settings| level::bake(triangles, &settings).unwrap_err().to_string();
    let scaled = |by: f32| triangles(&bridge()).into_iter().map(|it| it.map(|corner| corner * by)).collect::<Vec<_>>();
    assert!(refusal(&[], default()).contains("no triangles"));
    assert!(refusal(&scaled(100.0), default()).contains("at most 800 can be baked"));
    assert!(refusal(&scaled(0.01), default()).contains("scale"));
    assert!(refusal(&scaled(f32::NAN), default()).contains("NaN"));
    assert!(refusal(&scaled(1.0)[2..4], default()).contains("no walkable surface"));
    assert!(refusal(&scaled(1.0), BakeSettings { step: 1.0, ..default() }).contains("the step is 1"));
    let patch = Patch::bake(&scaled(1.0), [Vec3::ZERO; 2], &default()).unwrap();
    assert!(patch.apply(&mut Grid::new(9, 9).unwrap()).is_err());
}

#[test]
fn a_platform_that_comes_and_goes_leaves_room_for_the_next() {
    let (ground, settings) = (slab(0.0, [0.0, 0.0, 100.0, 100.0]), BakeSettings::default());
    let (mut grid, agent) = (NavGrid::new(baked(&[ground])), Agent::default());
    for site in Area::new(0, 0, 6, 6).cells().map(|it| it.as_vec2() * 15.0 + 5.0) {
        let (platform, on_top) = (slab(3.0, [site.x, site.y, 8.0, 8.0]), vec3(site.x + 4.0, 3.0, site.y + 4.0));
        let stair = ramp([0.0, 3.0], [site.x + 8.0, site.y, 6.0, 3.0], Side::MinusX);
        for (solids, height) in [(&[ground, platform, stair][..], 3.0), (&[ground], 0.0)] {
            Patch::bake(&triangles(solids), [platform.from, stair.to.with_z(site.y + 8.0)], &settings)
                .unwrap()
                .apply(&mut grid)
                .unwrap();
            assert!(grid.is_reachable(&agent, vec3(1.0, 0.0, 1.0), on_top), "{site}");
            assert!((grid.to_translation(grid.to_cells(on_top)).y - height).abs() < 0.1, "{site}");
        }
    }
}
