//! The Bevy app round the panel. It holds no agents: those are in the engine's world.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow, ensure};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::window::{WindowCloseRequested, WindowResizeConstraints};
use bevy::winit::{EventLoopProxyWrapper, WinitSettings};
use bevy_egui::{EguiContexts, EguiInput, EguiPlugin, EguiPrimaryContextPass, egui};

use super::draw::Gpu;
use super::logic::count::grouped;
use super::panel::{self, PanelState};
use super::shell::{Leaving, Shell, Tab};
use super::source::Source;
use super::{keys, palette, theme};

/// Steering and searching take turns, so each may have every core. Bevy's default shares them out.
pub fn start_threads() {
    let (mut pools, cores) = (TaskPoolOptions::default(), bevy::tasks::available_parallelism());
    pools.io.max_threads = 1;
    (pools.compute.min_threads, pools.async_compute.min_threads, pools.async_compute.max_threads) =
        (cores, cores, cores);
    pools.create_default_pools();
}

pub fn run(shell: Shell, size: [u32; 2]) -> Result<()> {
    let mut app = with_window(size)?;
    let [red, green, blue, _] = palette::PANEL.to_array();
    app.add_plugins(EguiPlugin { bindless_mode_array_size: None })
        .insert_resource(ClearColor(Color::srgb_u8(red, green, blue)))
        .insert_resource(WinitSettings::continuous())
        .insert_non_send(shell)
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
        .add_systems(Startup, check_device)
        .add_systems(Update, (obey_window, stretch_taps))
        .add_systems(EguiPrimaryContextPass, frame.run_if(|device: Res<RenderDevice>| can_draw(&device)));
    // The pools belong to the crowd: a frame must not queue behind a tick's work.
    keep_to_one_thread(app.world_mut());
    keep_to_one_thread(app.sub_app_mut(RenderApp).world_mut());
    ensure!(app.run().is_success(), "the window closed on an error");
    Ok(())
}

/// Bevy panics where there is no display or graphics driver.
fn with_window(size: [u32; 2]) -> Result<App> {
    let window = Window {
        title: "Throng".into(),
        resolution: size.into(),
        resize_constraints: WindowResizeConstraints { min_width: 480.0, min_height: 480.0, ..default() },
        ..default()
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() })
        .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() })
        .set(LogPlugin { level: Level::ERROR, filter: "wgpu_hal=off".into(), ..default() })
        // Buffers are written from the main world, in step with the frame that draws them.
        .disable::<PipelinedRenderingPlugin>();
    let (mut app, usual_hook) = (App::new(), panic::take_hook());
    panic::set_hook(Box::new(|_| {}));
    let built = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(plugins)));
    panic::set_hook(usual_hook);
    let lack = match app.world().contains_resource::<EventLoopProxyWrapper>() {
        true => "no graphics driver was found (Vulkan, Metal or DirectX 12)",
        false => "no display was found (on Linux it takes X11 or XWayland, with libxkbcommon-x11)",
    };
    built
        .map(|()| app)
        .map_err(|_| anyhow!("cannot open a window: {lack}. `throng run` runs the simulation without one"))
}

fn can_draw(device: &RenderDevice) -> bool {
    device.limits().max_storage_buffers_per_shader_stage > 0
}

fn check_device(device: Res<RenderDevice>, mut exit: MessageWriter<AppExit>) {
    if !can_draw(&device) {
        error!(
            "the window needs a graphics device with storage buffers, as Vulkan, Metal and DirectX 12 have. `throng run` needs none"
        );
        exit.write(AppExit::error());
    }
}

fn keep_to_one_thread(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

fn obey_window(
    mut shell: NonSendMut<Shell>,
    mut window: Single<&mut Window>,
    mut drops: MessageReader<FileDragAndDrop>,
    mut closings: MessageReader<WindowCloseRequested>,
    mut exit: MessageWriter<AppExit>,
) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            shell.open(Source::file(path_buf.clone()));
        }
    }
    if closings.read().count() > 0 {
        shell.leave(Leaving::Quit);
    }
    if shell.quits {
        exit.write(AppExit::Success);
    }
    let title = format!("Throng - {} - {} NPCs", shell.scene.about.title, grouped(shell.scene.status.agents));
    if window.title != title {
        window.title = title;
    }
}

/// egui's sliders miss a press that ends in the frame in which it began, as a tap does, or any click
/// on a slow frame. So whatever follows a press waits for the next frame.
fn stretch_taps(mut input: Single<&mut EguiInput>, mut held: Local<Vec<egui::Event>>) {
    held.append(&mut input.events);
    let press = held.iter().position(|event| matches!(event, egui::Event::PointerButton { pressed: true, .. }));
    let due = press.map_or(held.len(), |press| press + 1);
    input.events.extend(held.drain(..due));
}

fn frame(
    mut contexts: EguiContexts,
    mut shell: NonSendMut<Shell>,
    mut state: Local<PanelState>,
    mut gpu: Local<Option<Gpu>>,
    (device, queue, time): (Res<RenderDevice>, Res<RenderQueue>, Res<Time<Real>>),
) -> bevy::prelude::Result {
    let (context, shell) = (contexts.ctx_mut()?, &mut *shell);
    let gpu = gpu.get_or_insert_with(|| {
        theme::install(context);
        Gpu::new(device.clone(), queue.clone())
    });
    if context.current_pass_index() == 0 {
        shell.catch_up(gpu, context, time.delta_secs() * 1e3);
        keys::obey(context, shell);
        if shell.tab == Tab::Lab {
            shell.lab.pass_time(time.delta_secs().min(0.1));
        }
    }
    panel::show(context, &mut state, shell, gpu);
    shell.scene.send_controls(shell.tab != Tab::Lab);
    Ok(())
}
