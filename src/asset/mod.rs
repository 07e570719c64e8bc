//! Maps through Bevy's asset server, with hot reload.
//!
//! ```
//! use bevy::prelude::*;
//! use throng::prelude::*;
//!
//! fn load_levels(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(MapHandle::new(assets.load("town.tmx")));
//!     commands.spawn(MapHandle::new(assets.load("dungeon.ldtk#Cellar")));
//! }
//! ```

mod handle;
mod loaders;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;

pub use handle::MapHandle;
pub use loaders::{MapAsset, MapLevels, MapLoader};

/// Loads [`MapAsset`]s, and makes [`MapHandle`]s work. Add it after Bevy's `AssetPlugin`.
pub struct MapAssetPlugin;

impl Plugin for MapAssetPlugin {
    fn build(&self, app: &mut App) {
        loaders::register(app);
        app.register_type::<MapHandle>();
        app.add_systems(PostUpdate, (handle::find_levels, handle::insert_grids).chain().after(AssetEventSystems));
    }
}
