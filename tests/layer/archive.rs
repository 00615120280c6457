//! The traces of `tests/cases/programs.tar.xz`. `STENCILBLIT_CASES` can name a folder with others.

use std::io::Read;
use std::path::PathBuf;
use std::sync::LazyLock;

/// The name and the text of each trace.
pub static TRACES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let own = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let path = std::env::var_os("STENCILBLIT_CASES")
        .map_or_else(own, PathBuf::from)
        .join("programs.tar.xz");
    let (packed, mut archive) = (std::fs::read(&path), Vec::new());
    let packed = packed.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    lzma_rs::xz_decompress(&mut &packed[..], &mut archive).unwrap();
    let read = |mut entry: tar::Entry<'_, _>| {
        let mut text = String::new();
        entry.read_to_string(&mut text).unwrap();
        (entry.path().unwrap().display().to_string(), text)
    };
    tar::Archive::new(&archive[..]).entries().unwrap().map(Result::unwrap).map(read).collect()
});
