//! The NPC slider's scale, and how the crowd follows it.

use std::time::Duration;

/// The right end of the slider.
pub const MOST: usize = 250_000;
/// The scale is logarithmic above about this count, and close to linear from there to 0.
const KNEE: f64 = 20.0;

/// The count at a share of the slider's length, to two significant figures.
pub fn at(share: f64) -> usize {
    let count = KNEE * ((MOST as f64 / KNEE).ln_1p() * share.clamp(0.0, 1.0)).exp_m1();
    rounded(count.round() as usize)
}

/// Where a count is along the slider.
pub fn share_of(count: usize) -> f64 {
    ((count as f64 / KNEE).ln_1p() / (MOST as f64 / KNEE).ln_1p()).min(1.0)
}

/// To two significant figures.
pub fn rounded(count: usize) -> usize {
    let unit = 10_usize.pow(count.max(10).ilog10() - 1);
    (count + unit / 2) / unit * unit
}

/// `1234567` as `1,234,567`.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// Adds a crowd in portions, which shrink when they make a tick slow. With naive settings each
/// newcomer is a whole search on the spot.
pub struct Ramp {
    portion: usize,
}

impl Default for Ramp {
    fn default() -> Self {
        Self { portion: 64 }
    }
}

impl Ramp {
    /// How many of those who are `missing` to add now.
    pub fn admit(&mut self, missing: usize, last_tick: Duration) -> usize {
        if last_tick < Duration::from_millis(250) {
            self.portion = (self.portion * 2).min(16_384);
        } else {
            self.portion = (self.portion / 2).max(64);
        }
        missing.min(self.portion)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slider_rises_from_nobody_to_the_most() {
        let counts: Vec<usize> = (0..=300).map(|pixel| at(f64::from(pixel) / 300.0)).collect();
        assert!(counts.is_sorted());
        assert_eq!((counts[0], counts[300]), (0, MOST));
        assert!(counts.contains(&1));
    }

    #[test]
    fn each_tenfold_takes_the_same_length() {
        let length = |count| share_of(10 * count) - share_of(count);
        assert!((length(1000) - length(25_000)).abs() < 0.005);
    }

    #[test]
    fn a_count_comes_back_from_its_place() {
        for count in [0, 1, 7, 99, 500, 1200, 100_000, MOST] {
            assert_eq!(at(share_of(count)), count);
        }
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 2_050_007].map(grouped), ["0", "999", "1,000", "2,050,007"]);
    }

    #[test]
    fn a_crowd_comes_within_a_second_unless_ticks_are_slow() {
        let added = |tick| {
            let mut ramp = Ramp::default();
            (0..30).fold(0, |count, _| count + ramp.admit(MOST - count, Duration::from_millis(tick)))
        };
        assert_eq!(added(20), MOST);
        assert!((1..2000).contains(&added(900)));
    }
}
