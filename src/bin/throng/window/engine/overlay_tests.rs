//! Each overlay on a scene that gives it something to show.

use std::time::Instant;

use anyhow::Result;
use bevy::prelude::*;
use throng::grid::{Area, Terrain};
use throng::scenario::{Scenario, Simulation};

use super::overlays::LineOverlays;
use super::shading::ShadingOverlay;
use super::{Brush, Overlays, Sandbox, Shading, View};
use crate::window::logic::history::Spread;

fn each_overlay() -> [(&'static str, Overlays); 9] {
    let shaded = |shading| Overlays { shading, ..default() };
    [
        ("Routes", Overlays { routes: true, ..default() }),
        ("Routes before smoothing", Overlays { raw_routes: true, ..default() }),
        ("Open and closed sets", Overlays { search: true, ..default() }),
        ("Hierarchy", Overlays { hierarchy: true, ..default() }),
        ("Shared fields", Overlays { fields: true, ..default() }),
        ("Cost", shaded(Shading::Costs)),
        ("Clearance", shaded(Shading::Clearance)),
        ("Region", shaded(Shading::Regions)),
        ("Density", shaded(Shading::Density)),
    ]
}

fn stuck() -> Overlays {
    Overlays { stuck: true, ..default() }
}

/// A scene, with overlays of its own that the tests can look into.
struct Rig {
    sandbox: Sandbox,
    lines: LineOverlays,
    shading: ShadingOverlay,
}

impl Rig {
    /// How many strokes and newly shaded squares there are, with the whole map in view.
    fn drawn(&mut self, side: i32, overlays: &Overlays) -> usize {
        let view = View {
            orbit: None,
            area: Area::new(0, 0, side, side),
            zoom: 630.0 / side as f32,
            overlays: overlays.clone(),
        };
        let world = self.sandbox.simulation.world();
        let shaded = self.shading.update(world, &view, &[]).flatten().map(|raster| raster.image.pixels);
        let squares = shaded.iter().flatten().filter(|colour| colour.a() > 0).count();
        squares + self.lines.draw(world, &view, &[]).stroke_count()
    }
}

fn after(ticks: usize, scenario: &str) -> Result<Rig> {
    let mut sandbox = Sandbox::new(Simulation::new(&Scenario::from_toml(scenario)?)?);
    (0..ticks).for_each(|_| sandbox.tick());
    Ok(Rig { sandbox, lines: default(), shading: default() })
}

/// A square of generated terrain on which nine in ten wander, and the others share a goal.
fn crowd(agents: usize, side: i32, ticks: usize) -> Result<Rig> {
    let (sent, middle) = (agents / 10, side / 2);
    let scenario = format!(
        "generator = {{ kind = 'terrain', size = [{side}, {side}], loops = 0.4 }}
        group = [{{ count = {}, behaviour = 'wander' }}, {{ count = {sent}, goal = [{middle}, {middle}] }}]",
        agents - sent
    );
    after(ticks, &scenario)
}

#[test]
fn each_overlay_draws_only_when_it_is_on() -> Result<()> {
    let mut rig = crowd(200, 100, 10)?;
    for (name, overlays) in each_overlay() {
        assert!(rig.drawn(100, &overlays) > 0, "{name}");
        assert_eq!(rig.drawn(100, &default()), 0, "after {name}");
    }
    Ok(())
}

#[test]
fn the_map_is_shaded_again_only_when_it_changes() -> Result<()> {
    for shading in [Shading::Costs, Shading::Clearance, Shading::Regions] {
        let mut rig = after(0, "size = [20, 20]\n[[group]]\ncount = 1\nbehaviour = 'wander'")?;
        let shaded = |rig: &mut Rig| {
            (0..3).for_each(|_| rig.sandbox.tick());
            rig.drawn(20, &Overlays { shading, ..default() })
        };
        assert_eq!([shaded(&mut rig), shaded(&mut rig)], [400, 0]);
        rig.sandbox.paint(Area::new(5, 5, 2, 2), Brush::Terrain(Terrain::WALL));
        assert_eq!(shaded(&mut rig), 396);
        rig.sandbox.paint(Area::new(9, 9, 2, 2), Brush::Terrain(Terrain::SWAMP));
        assert_eq!(shaded(&mut rig), 396);
    }
    Ok(())
}

#[test]
fn only_an_agent_that_cannot_get_through_is_marked_as_stuck() -> Result<()> {
    let wall = "size = [20, 20]
        paint = [{ area = [10, 0, 1, 20], terrain = 'wall' }, { area = [10, 10, 1, 1], terrain = 'ground' }]
        [[group]]
        starts = [[5.5, 10.5]]
        goal = [15.5, 10.5]";
    let plugged = format!("{wall}\n[[group]]\nstarts = [[10.5, 10.5]]\nhold = true");
    assert_eq!(after(180, wall)?.drawn(20, &stuck()), 0);
    assert_eq!(after(180, &plugged)?.drawn(20, &stuck()), 1);
    Ok(())
}

#[test]
#[ignore = "prints the figures of docs/window.md"]
fn overlay_costs() -> Result<()> {
    for (agents, side) in [(10_000, 320), (100_000, 1012)] {
        let mut rig = crowd(agents, side, 240)?;
        for (name, overlays) in each_overlay().into_iter().chain([("Stuck agents", stuck())]) {
            let marks = rig.drawn(side, &overlays);
            let mut median_ms = |afresh: bool| {
                let times = (0..9).map(|_| {
                    rig.sandbox.tick();
                    if afresh {
                        (rig.lines, rig.shading) = default();
                    }
                    let began = Instant::now();
                    std::hint::black_box(rig.drawn(side, &overlays));
                    began.elapsed().as_secs_f32() * 1e3
                });
                Spread::of(times).p50
            };
            let (first, later) = (median_ms(true), median_ms(false));
            println!("{agents:>7} agents  {name:<24}{first:>7.2} ms at first{later:>7.2} ms later{marks:>8} marks");
            assert!(marks > 0, "{name}");
        }
    }
    Ok(())
}
