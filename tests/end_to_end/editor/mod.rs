//! The language server, driven through its protocol.

mod client;
mod features;
#[cfg(unix)]
mod files;
mod following;
mod offers;
mod protocol;
#[cfg(unix)]
mod upheaval;
mod verdicts;
#[cfg(unix)]
mod vscode;

const LAB: &str = "\
import std.memory;
type Place = {left, right};
world {
  /// Whether the lamp is on.
  var lit: bool = false;
  var secret: bool = true;
  var food[p: Place]: bool = false;
  event flip { lit := not lit; }
}
def near(a: int, b: int) = abs(a - b) <= 1;
agent moth {
  sees lit;
  action approach {}
  behaviour drawn when became(lit) do approach after 2;
}
check stays_dark: AG not lit;
check keeps_secret: AG secret;
";
