//! The scenes again with vehicles, which have twice the time.

use std::f32::consts::FRAC_PI_2;

use throng::prelude::*;

use super::referee::judge;
use super::scene::Scene;

fn drive(name: &str, handlings: &[Option<Handling>]) {
    let mut scene = Scene::load(name);
    if name == "doorway" && handlings == [wheeled()] {
        // To turn in from along the wall, each needs its radius and its width on either side.
        scene.grid.clear(Area::new(44, 22, 2, 1));
    }
    (scene.par, scene.seconds) = (2.0 * scene.par, scene.seconds + scene.par);
    scene.groups.iter_mut().for_each(|group| group.handlings = handlings.to_vec());
    assert_eq!(judge(&scene), [""; 0]);
}

fn tracked() -> Option<Handling> {
    Some(Handling::tracks(FRAC_PI_2).with_acceleration(6.0))
}

fn wheeled() -> Option<Handling> {
    Some(Handling::wheels(FRAC_PI_2, 1.0).with_acceleration(6.0))
}

macro_rules! scenes {
    ($($name:ident),*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn on_tracks() {
                drive(stringify!($name), &[tracked()]);
            }

            #[test]
            fn on_wheels() {
                drive(stringify!($name), &[wheeled()]);
            }

            #[test]
            fn on_tracks_among_infantry() {
                drive(stringify!($name), &[tracked(), None, None]);
            }

            #[test]
            fn on_wheels_among_infantry() {
                drive(stringify!($name), &[wheeled(), None, None]);
            }
        }
    )*};
}
scenes!(counterflow, crossroads, doorway, rally);
