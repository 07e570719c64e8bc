//! Picks the exact method or the quick one.

use super::rules::Rules;
use super::{Errand, ErrandError, backtrack, improve};

/// Up to this many stops, the start included, the order is the best there is.
pub const EXACT_STOPS: usize = 12;

/// An order in which to run an errand.
#[derive(Clone, Debug, PartialEq)]
pub struct Tour {
    /// The stops, from 0 on. A round trip ends with 0 again.
    pub order: Vec<usize>,
    /// The sum of the distances.
    pub length: f64,
    /// Whether it is proven that no order is shorter.
    pub exact: bool,
}

impl Errand {
    /// The best order of up to [`EXACT_STOPS`] stops, or a good order of more.
    pub fn solve(&self) -> Result<Tour, ErrandError> {
        if self.stops > EXACT_STOPS {
            return self.solve_quickly();
        }
        Ok(self.tour(backtrack::best_order(self, &Rules::of(self)?)?, true))
    }

    /// A good order, however few the stops: the nearest stop first, then local improvement.
    pub fn solve_quickly(&self) -> Result<Tour, ErrandError> {
        let rules = Rules::of(self)?;
        let order = backtrack::first_order(self, &rules)?;
        Ok(self.tour(improve::improve(self, &rules, order), false))
    }

    fn tour(&self, mut order: Vec<usize>, exact: bool) -> Tour {
        let length = self.length(&order);
        order.extend(self.end.filter(|&end| end == 0));
        Tour { order, length, exact }
    }
}
