//! A crowd crosses a field in real time, and the program ends when all have arrived.
use bevy::prelude::*;
use throng::prelude::*;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ThrongPlugin::default()));
    app.world_mut().spawn(NavGrid::new(Grid::new(30, 20)?));
    for y in 1..20 {
        let start = Transform::from_xyz(2.0, y as f32, 0.0);
        app.world_mut().spawn((Agent::new(0.4, 6.0), start, Destination::point(vec2(25.0, 10.0))));
    }
    app.add_observer(|ended: On<OrderEnded>| println!("{}: {:?}", ended.entity, ended.outcome));
    let all_arrived = |states: Query<&AgentState>| states.iter().all(|&state| state == AgentState::Arrived);
    let quit = |mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
    app.add_systems(Update, quit.run_if(all_arrived)).run();
    Ok(())
}
