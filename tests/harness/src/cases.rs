//! Files of test cases, with one JSON value on each line.

use serde::de::DeserializeOwned;

/// The cases in `tests/cases/$file`, or in that file of the folder that `STENCILBLIT_CASES` names.
/// The project's own file is compiled in, because a browser has no file system.
#[macro_export]
macro_rules! cases {
    ($file:literal) => {
        $crate::cases::load(
            $file,
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/", $file)),
        )
    };
}

#[doc(hidden)]
pub fn load<T: DeserializeOwned>(file: &str, built_in: &str) -> Vec<T> {
    let Some(folder) = std::env::var_os("STENCILBLIT_CASES") else { return parse(built_in) };
    let path = std::path::Path::new(&folder).join(file);
    let text = std::fs::read_to_string(&path);
    parse(&text.unwrap_or_else(|error| panic!("{}: {error}", path.display())))
}

/// The cases in `text`. There must be at least one.
pub fn parse<T: DeserializeOwned>(text: &str) -> Vec<T> {
    let cases: Vec<T> =
        serde_json::Deserializer::from_str(text).into_iter().map(Result::unwrap).collect();
    assert!(!cases.is_empty(), "the file has no cases");
    cases
}
