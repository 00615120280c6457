//! A page that tests the device that opens it, and shows the same report as `doctor`. `ci/page`
//! builds it, and adds the files in `site`.

#[cfg(target_family = "wasm")]
mod page;
#[cfg(target_family = "wasm")]
#[path = "../report/mod.rs"]
mod report;

fn main() {
    if cfg!(not(target_family = "wasm")) {
        eprintln!("This example runs in a browser: try `ci/page serve`.");
        std::process::exit(2);
    }
}
