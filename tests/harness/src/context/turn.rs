//! Keeps threads apart on a driver that is not safe under them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use stencilblit::egl;
use stencilblit::glow::{self, HasContext};

/// Permission for one thread to use the driver. Mesa 22.3's llvmpipe looks through the pending work of every
/// context without a lock, so it can crash when two threads draw, even in unrelated contexts. There
/// only one thread has a turn at a time. On other drivers nobody waits.
#[must_use = "the turn ends when this is dropped"]
pub struct Turn {
    _held: Option<Rc<MutexGuard<'static, ()>>>,
}

impl Turn {
    /// Waits until no other thread has a turn. A thread may take several.
    pub(super) fn take() -> Self {
        // On a thread of its own, the question replaces nobody's current context.
        static IS_NEEDED: LazyLock<bool> =
            LazyLock::new(|| std::thread::spawn(is_old_llvmpipe).join().unwrap());
        static DRIVER: Mutex<()> = Mutex::new(());
        thread_local!(static MINE: RefCell<Weak<MutexGuard<'static, ()>>> = RefCell::default());

        let held = IS_NEEDED.then(|| {
            // A test that fails poisons the lock, which must not fail the others.
            let wait = || Rc::new(DRIVER.lock().unwrap_or_else(PoisonError::into_inner));
            let held = MINE.with_borrow(Weak::upgrade).unwrap_or_else(wait);
            MINE.set(Rc::downgrade(&held));
            held
        });
        Self { _held: held }
    }
}

/// Mesa 25 is the oldest that the tests have shown to be safe.
fn is_old_llvmpipe() -> bool {
    egl::Context::new().is_ok_and(|context| {
        let [renderer, version] = [glow::RENDERER, glow::VERSION]
            .map(|name| unsafe { context.gl().get_parameter_string(name) });
        let major = version.split_once("Mesa ").and_then(|(_, mesa)| mesa.split('.').next());
        renderer.starts_with("llvmpipe") && major.and_then(|major| major.parse().ok()) < Some(25)
    })
}
