//! The sandbox, driven as the window drives it.

use anyhow::Result;
use bevy::prelude::*;
use throng::grid::{Area, Terrain};
use throng::scenario::{Scenario, Simulation, population};
use throng::{AgentState, Walker, maps};

use super::queries::grid_of;
use super::{AgentTemplate, Brush, MoveOrder, Sandbox};

const TEMPLATE: AgentTemplate = AgentTemplate { team: 1, radius: 0.4, has_key: true, drive: throng::Drive::Legs };

fn sandbox(text: &str) -> Result<Sandbox> {
    Ok(Sandbox::new(Simulation::new(&Scenario::from_toml(text)?)?))
}

fn saved(sandbox: &mut Sandbox) -> Result<String> {
    Ok(Scenario::capture(sandbox.simulation.world())?.to_toml())
}

/// A wall across the map with a door in it, and nine agents on its left. None is added on top of
/// another, or in the wall.
fn edit(sandbox: &mut Sandbox, template: AgentTemplate) {
    sandbox.paint(Area::new(15, -5, 2, 40), Brush::Terrain(Terrain::WALL));
    sandbox.paint(Area::new(15, 8, 2, 4), Brush::Door);
    sandbox.end_stroke();
    for area in [Area::new(3, 3, 3, 3), Area::new(4, 4, 2, 2), Area::new(15, -2, 2, 6)] {
        sandbox.spawn(area, template);
    }
}

#[test]
fn undo_brings_back_the_scenario_as_it_was() -> Result<()> {
    let mut sandbox = sandbox("size = [30, 20]\n[[paint]]\narea = [10, 5, 10, 5]\nterrain = 'swamp'")?;
    let before = saved(&mut sandbox)?;
    edit(&mut sandbox, TEMPLATE);
    assert_eq!(population(sandbox.simulation.world()), 9);
    (0..2).for_each(|_| sandbox.undo_stroke());
    assert_eq!(saved(&mut sandbox)?, before);
    assert!(sandbox.frame().is_some_and(|frame| !frame.status.unsaved));
    Ok(())
}

#[test]
fn undo_leaves_no_door_where_a_locked_obstacle_has_been() -> Result<()> {
    let gate = "{ area = [2, 2, 2, 2], keys = 4, gate = { closed = 0.1, open = 9 } }";
    let mut sandbox = sandbox(&format!("size = [9, 9]\nobstacle = [{gate}]"))?;
    sandbox.tick();
    sandbox.paint(Area::new(0, 0, 5, 5), Brush::Terrain(Terrain::ROAD));
    (0..9).for_each(|_| sandbox.tick());
    sandbox.undo_stroke();
    assert_eq!(Scenario::capture(sandbox.simulation.world())?.doors, []);
    Ok(())
}

#[test]
fn in_a_saved_scene_only_key_holders_pass_the_door() -> Result<()> {
    for has_key in [true, false] {
        let mut edited = sandbox("size = [30, 20]")?;
        edit(&mut edited, AgentTemplate { has_key, ..TEMPLATE });
        edited.select_within([Vec2::ZERO, Vec2::splat(10.0)], false);
        edited.order(MoveOrder { front: [Vec2::new(25.0, 6.0), Vec2::new(25.0, 12.0)], queued: false });

        let mut reopened = sandbox(&saved(&mut edited)?)?;
        let [drawn, read] = [&mut edited, &mut reopened].map(|it| maps::to_text(&grid_of(it.simulation.world()).1));
        assert_eq!(drawn, read);
        (0..900).for_each(|_| reopened.tick());
        let world = reopened.simulation.world();
        let passed = world.query::<&Walker>().iter(world).filter(|walker| walker.position().x > 17.0).count();
        assert_eq!(passed, if has_key { 9 } else { 0 });
    }
    Ok(())
}

#[test]
fn the_crowd_comes_to_the_wanted_count_while_it_runs() -> Result<()> {
    let mut sandbox = sandbox("size = [100, 100]")?;
    for count in [700, 30, 0] {
        sandbox.set_population(count);
        (0..15).for_each(|_| sandbox.tick());
        let frame = sandbox.frame().expect("there have been ticks");
        assert_eq!((frame.drawing.instances.map(|it| it.len()), frame.status.agents), (Some(count), count));
        assert!(frame.samples[14].states[AgentState::Walking as usize] as usize >= count / 2);
    }
    Ok(())
}

#[test]
fn a_frame_holds_only_what_has_changed() -> Result<()> {
    let mut sandbox = sandbox("size = [100, 80]")?;
    let patched =
        |sandbox: &mut Sandbox| sandbox.frame().map(|it| it.drawing.patches.iter().map(|patch| patch.area).collect());
    assert_eq!(patched(&mut sandbox), Some(vec![Area::new(0, 0, 100, 80)]));
    assert_eq!(patched(&mut sandbox), None);
    sandbox.paint(Area::new(98, 5, 3, 3), Brush::Door);
    sandbox.note_edit();
    assert_eq!(patched(&mut sandbox), Some(vec![Area::new(98, 5, 2, 3)]));
    Ok(())
}
