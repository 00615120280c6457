//! What is known of one job's route: what is expected, and what the checks have settled.

use std::sync::{Arc, OnceLock};

use super::route::Route;
use crate::webgpu::copy::Region;

/// The copies that a verdict is for. Small ones are settled sooner, since they do without the
/// timing of rivals and without culling, which needs a large check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Small,
    Any,
}

impl Scale {
    pub fn of(region: &Region) -> Self {
        /// Below this, what a faster route saves would take many copies to repay its timing.
        const LARGE_TEXELS: u64 = 512 * 512;
        if region.texels() < LARGE_TEXELS { Self::Small } else { Self::Any }
    }
}

/// A route that has passed its check, with what was checked beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub route: Route,
    /// How a read copies to scratch. With none, it can read only what it can read in place.
    pub snapshot: Option<Route>,
    /// Whether the bit planes may skip tiles.
    pub culls: bool,
    /// A bit-plane route for host bytes, and what `route` costs in hundredths of one of its draws.
    pub planes: Option<(Route, u32)>,
}

impl From<Route> for Choice {
    fn from(route: Route) -> Self {
        Self { route, snapshot: None, culls: false, planes: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    /// The first route that will be checked.
    pub expected: Option<Route>,
    /// By [`Scale`]. `None` says that no route is right. Clones share them.
    verdicts: Arc<[OnceLock<Option<Choice>>; 2]>,
}

impl Standing {
    pub fn expecting(expected: Option<Route>) -> Self {
        Self { expected, verdicts: Arc::default() }
    }

    /// The verdict that holds for copies of `scale`, if there is one yet.
    pub fn verdict(&self, scale: Scale) -> Option<Option<Choice>> {
        self.verdicts[scale as usize..].iter().rev().find_map(OnceLock::get).copied()
    }

    pub fn settle(&self, scale: Scale, verdict: Option<Choice>) {
        self.verdicts[scale as usize].get_or_init(|| verdict);
    }

    pub fn route(&self) -> Option<Route> {
        self.verdict(Scale::Small).map_or(self.expected, |verdict| Some(verdict?.route))
    }
}
