//! What a host can choose.

use super::route::Route;
use crate::Storage;
use crate::gl::Features;

/// How a [`Blitter`](crate::Blitter) works. The default is right for any host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Put all GL state back after each call. A host with its own state cache can turn this off,
    /// and ask [`take_changed_state`](crate::Blitter::take_changed_state) what to forget.
    pub restore_state: bool,
    /// The most bytes of scratch to hold, on the GPU and the CPU together. Larger copies go in
    /// bands.
    pub scratch_budget: u64,
    /// Features to do without, as though the context lacked them.
    pub hidden_features: Features,
    /// Treat the driver as one that nobody has measured.
    pub ignore_driver_table: bool,
    /// On an unmeasured driver, time the rivals of each conservative route, and take one that is
    /// clearly faster and does not wait. With this off the choice is the same every time.
    pub time_routes: bool,
    /// Routes to try before the driver's own, in order. One that the context lacks, or that fails
    /// its check, is logged and passed over: [`Capabilities::route`](crate::Capabilities::route)
    /// tells what was chosen. A route of colour is tried for every format, whatever storage is beside it.
    pub forced_routes: Vec<(Route, Storage)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            restore_state: true,
            scratch_budget: 64 << 20,
            hidden_features: Features::empty(),
            ignore_driver_table: false,
            time_routes: true,
            forced_routes: Vec::new(),
        }
    }
}

impl Options {
    /// Only the routes that core ES 3.0 and WebGL2 have, with no timing, so that a test on a desktop
    /// can run them. The driver's own limits and faults still apply.
    pub fn portable() -> Self {
        Self {
            hidden_features: Features::NOT_PORTABLE,
            ignore_driver_table: true,
            time_routes: false,
            ..Self::default()
        }
    }

    /// Forces `route` for every format that it serves.
    #[must_use]
    pub fn force(mut self, route: Route) -> Self {
        let storages =
            if Route::COLOR.contains(&route) { &Storage::ALL[..1] } else { route.storages() };
        self.forced_routes.extend(storages.iter().map(|&storage| (route, storage)));
        self
    }
}
