//! The plugins that need Bevy's assets.

#[cfg(feature = "gizmos")]
mod gizmos;
mod map_handle;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use throng::prelude::*;

/// An app that runs a thirtieth of a second in each update.
fn app_with(assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, ThrongPlugin::default()))
        .insert_resource(Time::<Fixed>::from_hz(30.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app
}

fn run(app: &mut App, ticks: u32) {
    (0..ticks).for_each(|_| app.update());
}
