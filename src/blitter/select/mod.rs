//! Picks a route for each operation and storage format: a fixed table, then checks.

mod check;
mod measured;
mod survey;
mod test_image;

use check::{Check, rejection};
use measured::{Family, preferences};
pub use survey::{Survey, Trial, survey};

use super::capabilities::{Capabilities, Table};
use super::error::{ErrorKind, Result};
use super::options::Options;
use super::record::Recorder;
use super::route::{Operation, Route};
use super::routes::{COPIES, Entry, READS, WRITES};
use crate::Storage;
use crate::gl::Features;

/// All that can be known of the context without a program.
pub fn without_routes(recorder: &mut Recorder, options: &Options) -> Result<Capabilities> {
    recorder.make_fixtures()?;
    let driver = &recorder.device.driver;
    let limits = driver.limits;
    let side = limits.texture_size.value.max(limits.renderbuffer_size.value);
    let mut found = Capabilities {
        driver: format!("{} | {}", driver.renderer, driver.version_text),
        features: driver.features() - options.hidden_features,
        driver_features: driver.features(),
        max_size: [side, side, limits.layers.value],
        max_samples: limits.samples.value.max(1),
        writes: Table::new(),
        reads: Table::new(),
        copies: Table::new(),
    };
    rejection(check::first_upload(recorder))?;
    // Some drivers list stencil textures and then refuse them.
    if found.features.contains(Features::TEXTURE_STENCIL8)
        && let Some(why) = rejection(check::stencil_textures(recorder))?
    {
        log::warn!("doing without stencil textures: {why}");
        found.features.remove(Features::TEXTURE_STENCIL8);
    }
    Ok(found)
}

pub fn choose(recorder: &mut Recorder, options: &Options) -> Result<Capabilities> {
    let mut found = without_routes(recorder, options)?;
    let driver = &recorder.device.driver;
    let family = Family::of(&driver.vendor, &driver.renderer);
    let preferred =
        preferences(if options.ignore_driver_table { Family::Unmeasured } else { family });
    // The checks of writes and copies look through the reads.
    found.reads = first_right(recorder, &found, READS, options, preferred)?;
    found.writes = first_right(recorder, &found, WRITES, options, preferred)?;
    found.copies = first_right(recorder, &found, COPIES, options, preferred)?;
    Ok(found)
}

fn first_right<F: Check>(
    recorder: &mut Recorder,
    capabilities: &Capabilities,
    entries: &[Entry<F>],
    options: &Options,
    preferred: &[Route],
) -> Result<Table<F>> {
    let mut table = Table::new();
    let forced = options.forced_routes.iter().copied();
    let defaults = preferred.iter().copied().chain(Operation::ALL.map(Operation::fallback));
    let defaults =
        defaults.flat_map(|route| route.storages().iter().map(move |&storage| (route, storage)));
    for (route, storage) in forced.chain(defaults) {
        let key = (route.operation(), storage);
        let Some(&entry) = entries.iter().find(|entry| entry.route == route) else { continue };
        if table.contains_key(&key) || !route.storages().contains(&storage) {
            continue;
        }
        // The fallback has no rival left, so its check can wait for `prepare`.
        if route != key.0.fallback()
            && let Some(why) = rejection(check::route(recorder, capabilities, entry, storage))?
        {
            let expected = matches!(why, ErrorKind::Unsupported(_))
                && !options.forced_routes.contains(&(route, storage));
            let level = if expected { log::Level::Debug } else { log::Level::Warn };
            log::log!(level, "passing over {route:?} for {storage:?}: {why}");
            continue;
        }
        log::debug!("{:?} on {storage:?} takes {route:?}", key.0);
        table.insert(key, entry);
    }
    Ok(table)
}

/// Runs and checks each route that `storage` takes.
pub fn prepare(recorder: &mut Recorder, capabilities: &Capabilities, storage: Storage) -> Result {
    fn each<F: Check>(
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        table: &Table<F>,
        storage: Storage,
    ) -> Result {
        let mut entries =
            Operation::ALL.iter().filter_map(|&operation| table.get(&(operation, storage)));
        entries.try_for_each(|&entry| check::route(recorder, capabilities, entry, storage))
    }
    each(recorder, capabilities, &capabilities.reads, storage)?;
    each(recorder, capabilities, &capabilities.writes, storage)?;
    each(recorder, capabilities, &capabilities.copies, storage)
}
