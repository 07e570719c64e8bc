//! Levels baked from Bevy's meshes, in the background.
//!
//! ```
//! use bevy::prelude::*;
//! use throng::prelude::*;
//!
//! fn build(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
//!     let ground = Mesh3d(meshes.add(Plane3d::default().mesh().size(40.0, 40.0)));
//!     let pillar = (Mesh3d(meshes.add(Cylinder::new(2.0, 6.0))), Transform::from_xyz(5.0, 3.0, 0.0));
//!     commands.spawn((Level::default(), children![ground, pillar]));
//! }
//! ```

mod baker;
mod parts;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;

use crate::maps::MapError;
use crate::maps::level::BakeSettings;
use baker::Baker;

/// Makes [`Level`]s work. Add it after Bevy's `AssetPlugin`.
pub struct LevelPlugin;

impl Plugin for LevelPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Level>().register_type::<NotBaked>();
        app.add_systems(PostUpdate, (baker::finish, baker::start).chain().after(AssetEventSystems));
    }
}

/// Gives its entity a [`NavGrid`](crate::NavGrid), baked from the `Mesh3d` of that entity and of all its descendants,
/// such as those of a glTF scene. Agents and obstacles among them are left out, with their own descendants.
///
/// The grid moves and turns about Y with its entity. Any scale or tilt of that is baked in, so the settings are always in the
/// world's units.
///
/// When a mesh comes, goes, moves or changes, the part round it is baked again, as is all of it when a restore brings
/// other floors. Agents may be spawned and given orders at any time, and stand idle until there is a grid.
///
/// A bake ends in whichever frame it does. For lockstep, call [`bake`](crate::maps::level::bake) and
/// [`Patch::apply`](crate::maps::level::Patch::apply) yourself, at a tick that all peers agree on.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Baker)]
pub struct Level(pub BakeSettings);

bevy::reflect::impl_reflect_opaque!((in throng::maps::level) BakeSettings(Clone, Debug, PartialEq, Default, Serialize, Deserialize));

/// Keeps an entity and its descendants out of a [`Level`]: for grass, the sky, or whatever moves all the time.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct NotBaked;

/// Triggered on a [`Level`] when all or part of it has been baked. An error is also logged, and leaves any grid as it
/// was.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct LevelBaked {
    /// The level.
    pub entity: Entity,
    /// Whether its grid has been made anew, and so lacks any edits and links of the game's.
    pub result: Result<bool, MapError>,
}
