//! Reads messages. `lsp_server`'s own reader ends at the first malformed one, and believes any length.

use std::io::{self, BufRead, Read};

use lsp_server::{ErrorCode, Message};
use serde_json::Value;

const LENGTH: &str = "content-length:";
/// Room for the largest source file with every character escaped.
const MOST_BYTES: u64 = 128 << 20;
const MOST_HEADER_BYTES: u64 = 1 << 16;

pub(crate) struct Malformed {
    pub id: Value,
    pub code: ErrorCode,
    pub reason: String,
}

/// The next message, or `None` at the end of the input.
pub(crate) fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let unreadable = |reason| Malformed { id: Value::Null, code: ErrorCode::ParseError, reason };
    let Some(length) = read_length(input).ok()?.filter(|&length| length <= MOST_BYTES) else {
        return Some(Err(unreadable("a message needs a Content-Length of at most 128 MiB".into())));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&read| read as u64 == length)?;
    let value = serde_json::from_slice(&body).map_err(|error| unreadable(error.to_string()));
    Some(value.and_then(|value: Value| {
        let id = value.get("id").cloned().unwrap_or_default();
        let is_request = !id.is_null() && value.get("method").is_some();
        match serde_json::from_value(value) {
            Ok(message) if is_request == matches!(message, Message::Request(_)) => Ok(message),
            _ => Err(Malformed {
                id,
                code: ErrorCode::InvalidRequest,
                reason: "this is no request, response or notification".to_owned(),
            }),
        }
    }))
}

/// Reads headers up to an empty line. The length is sought anywhere in a line, since the unread
/// body of a malformed message may stand before it.
fn read_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let (mut length, mut has_headers) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.take(MOST_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if line.is_empty() && has_headers {
            return Ok(length);
        }
        has_headers |= !line.is_empty();
        if let Some((_, number)) = line.rsplit_once(LENGTH) {
            length = number.trim().parse().ok();
        }
    }
}
