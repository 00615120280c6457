//! Counts what has really run, so that the test cannot pass by doing little.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Default)]
pub struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    /// From now on, `what` must happen at least once.
    pub fn count(&mut self, what: &'static str, has_happened: bool) {
        *self.0.entry(what).or_default() += usize::from(has_happened);
    }

    /// The same, on a context where it `can_happen`.
    pub fn count_if(&mut self, can_happen: bool, what: &'static str, has_happened: bool) {
        if can_happen {
            self.count(what, has_happened);
        }
    }

    pub fn assert_complete(&self) {
        let missing: Vec<_> = self.0.iter().filter(|(_, count)| **count == 0).collect();
        assert!(!self.0.is_empty() && missing.is_empty(), "these never ran: {missing:?}");
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(what, count)| writeln!(to, "{count:6} {what}"))
    }
}
