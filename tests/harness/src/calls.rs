//! Watches the calls that a WebGL2 context gets, from JavaScript.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/calls.js")]
extern "C" {
    /// Each list is of the calls since the last time that either was taken.
    pub type Calls;
    /// Starts to watch the context, and its extensions.
    #[wasm_bindgen(constructor)]
    pub fn new(context: &JsValue) -> Calls;
    /// The name of every call.
    #[wasm_bindgen(method)]
    pub fn take(this: &Calls) -> Vec<String>;
    /// Those that Chromium answers only after a wait for its GPU process, with what they ask for.
    #[wasm_bindgen(method, js_name = takeWaits)]
    pub fn take_waits(this: &Calls) -> Vec<String>;
}
