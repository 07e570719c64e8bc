//! Errands, against trying every order.

use glam::Vec2;
use rand::RngExt;
use throng::lab::errand::{EXACT_STOPS, Errand, ErrandError, MAX_STOPS, Tour};

use super::{Rng, below, cases};

const NO_WAY: f32 = f32::INFINITY;

struct Case {
    table: Vec<Vec<f32>>,
    rules: Vec<(usize, usize)>,
    end: Option<usize>,
}

impl Case {
    /// Points on a plane, with rules that can all be kept.
    fn on_a_plane(rng: &mut Rng, stops: usize) -> Self {
        let mut point = |_| Vec2::new(rng.random_range(0.0..99.0), rng.random_range(0.0..99.0));
        let points: Vec<_> = (0..stops).map(&mut point).collect();
        let table = points.iter().map(|a| points.iter().map(|&b| a.distance(b)).collect()).collect();
        let rules = (2..stops).step_by(3).map(|door| (below(rng, door), door)).collect();
        Self { table, rules, end: [None, Some(0), Some(stops - 1)][below(rng, 3)] }
    }

    fn errand(&self) -> Errand {
        let errand = Errand::from_table(&self.table).unwrap();
        let errand = self.end.into_iter().fold(errand, Errand::ending_at);
        self.rules.iter().fold(errand, |errand, &(key, door)| errand.before(key, door))
    }

    /// Infinite for an order that breaks a rule.
    fn length(&self, order: &[usize]) -> f64 {
        let place = |stop| order.iter().position(|&other| other == stop).unwrap();
        let keeps_rules = self.rules.iter().all(|&(key, door)| place(key) < place(door));
        let ends_well = order[0] == 0 && self.end.is_none_or(|end| order.last() == Some(&end));
        let legs = order.windows(2).filter(|leg| leg[0] != leg[1]).map(|leg| f64::from(self.table[leg[0]][leg[1]]));
        if keeps_rules && ends_well { legs.sum() } else { f64::INFINITY }
    }

    fn brute_force(&self, order: &[usize]) -> f64 {
        let rest = (0..self.table.len()).filter(|stop| !order.contains(stop));
        let best = rest.map(|stop| self.brute_force(&[order, &[stop]].concat())).reduce(f64::min);
        best.unwrap_or_else(|| self.length(&[order, if self.end == Some(0) { &[0] } else { &[] }].concat()))
    }

    fn check(&self, tour: &Tour) {
        assert_eq!(tour.order.len(), self.table.len() + usize::from(self.end == Some(0)));
        assert!((0..self.table.len()).all(|stop| tour.order.contains(&stop)));
        assert!((self.length(&tour.order) - tour.length).abs() < 1e-6, "{tour:?}");
    }
}

#[test]
fn small_errands_match_brute_force_with_one_way_and_missing_legs() {
    let mut solved = 0;
    for (seed, mut rng) in cases(800) {
        let stops = 1 + below(&mut rng, 8);
        let missing = [0.0, 0.2, 0.5][below(&mut rng, 3)];
        let mut distance = |_| if rng.random_bool(missing) { NO_WAY } else { rng.random_range(0..50) as f32 };
        let table = (0..stops).map(|_| (0..stops).map(&mut distance).collect()).collect();
        let rules = (0..seed % 3).map(|_| (below(&mut rng, stops), below(&mut rng, stops))).collect();
        let case = Case { table, rules, end: rng.random::<bool>().then(|| below(&mut rng, stops)) };
        let best = case.brute_force(&[0]);
        let (exact, quick) = (case.errand().solve(), case.errand().solve_quickly());
        assert_eq!((exact.is_ok(), quick.is_ok()), (best.is_finite(), best.is_finite()), "seed {seed}");
        if let (Ok(exact), Ok(quick)) = (exact, quick) {
            case.check(&exact);
            case.check(&quick);
            assert!(exact.exact && exact.length == best, "seed {seed}");
            solved += 1;
        }
    }
    assert!(solved > 250, "only {solved} cases had an order");
}

#[test]
fn the_heuristic_is_close_to_the_best() {
    let excess = |(_, mut rng)| {
        let errand = Case::on_a_plane(&mut rng, EXACT_STOPS).errand();
        errand.solve_quickly().unwrap().length / errand.solve().unwrap().length - 1.0
    };
    let excesses: Vec<f64> = cases(100).map(excess).collect();
    let (mean, worst) = (excesses.iter().sum::<f64>() / 100.0, excesses.iter().copied().fold(0.0, f64::max));
    println!("longer than the best by {:.1} % on average, {:.1} % at worst", mean * 100.0, worst * 100.0);
    assert!(excesses.iter().all(|&excess| excess > -1e-9) && mean < 0.02);
}

#[test]
fn large_errands_keep_their_rules() {
    for ((_, mut rng), stops) in cases(5).zip([13, 20, 40, 70, MAX_STOPS]) {
        let case = Case::on_a_plane(&mut rng, stops);
        let tour = case.errand().solve().unwrap();
        case.check(&tour);
        assert!(!tour.exact);
    }
}

#[test]
fn a_drop_with_no_way_back_is_taken_last() {
    // The odd stops lie below a cliff, and are the nearest to everything.
    let distance = |from: usize, to: usize| [[9.0, 1.0], [NO_WAY, 1.0]][from % 2][to % 2];
    let tour = Errand::from_fn(60, distance).unwrap().solve().unwrap();
    assert!(tour.order.is_sorted_by_key(|stop| stop % 2));
    assert_eq!(tour.length, 29.0 * 9.0 + 30.0);
}

#[test]
fn refusals_say_why() {
    let even = || Errand::from_fn(5, |_, _| 1.0).unwrap();
    assert_eq!(even().before(1, 2).before(2, 4).before(4, 1).solve(), Err(ErrandError::Cycle(vec![1, 2, 4])));
    assert_eq!(even().ending_at(3).before(3, 1).solve(), Err(ErrandError::Cycle(vec![1, 3])));
    assert_eq!(even().before(1, 500).solve(), Err(ErrandError::NoSuchStop(500, 5)));
    assert_eq!(even().ending_at(5).solve(), Err(ErrandError::NoSuchStop(5, 5)));
    let solve = |stops, way: fn(usize, usize) -> bool| {
        Errand::from_fn(stops, |from, to| if way(from, to) { 1.0 } else { NO_WAY })?.solve()
    };
    assert_eq!(solve(40, |_, to| to != 7), Err(ErrandError::Unreachable(7)));
    assert_eq!(solve(40, |from, _| from < 38), Err(ErrandError::NoOrder));
    // Two sides of unequal size, and ways only between them: no order, but no quick proof of that.
    assert_eq!(solve(40, |from, to| (from < 15) != (to < 15)), Err(ErrandError::GaveUp));
    assert_eq!(solve(0, |_, _| true), Err(ErrandError::Size(0)));
    assert_eq!(solve(usize::MAX, |_, _| true), Err(ErrandError::Size(usize::MAX)));
    assert_eq!(Errand::from_table(&[vec![0.0, 1.0], vec![1.0]]), Err(ErrandError::NotSquare(1, 2)));
    assert_eq!(Errand::from_fn(2, |_, _| -1.0), Err(ErrandError::Distance(0, 1, -1.0)));
    assert!(matches!(Errand::from_fn(2, |_, _| f32::NAN), Err(ErrandError::Distance(..))));
}
