//! From the bytes of a CSV or TSV file to records, as a stream. The separator is the one that gives
//! the best header.

use std::io::{self, Cursor, Read};

use agentc_base::Readable;
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::sheet::{HEADER_RECORDS, Record, Score, find_header, tidy};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header must lie within this many bytes of the start.
const HEADER_BYTES: u64 = 1 << 20;
/// Follows the text. A record that swallows it has a quote that is never closed.
const END: &[u8] = b"\n\x04\n";

pub(super) struct Text {
    reader: csv::Reader<Box<dyn Read + Send>>,
    pub separator: u8,
    bytes: csv::ByteRecord,
}

/// The records up to the header, and the rest.
pub(super) fn open(
    start: Vec<u8>,
    rest: Box<dyn Readable>,
    score: Score<'_>,
) -> io::Result<(Vec<Record>, Text)> {
    // Without a byte-order mark, UTF-16 shows in the zero half of each Latin letter.
    let zeros = |half: usize| start.iter().skip(half).step_by(2).filter(|&&byte| byte == 0).count();
    let encoding = [(1, UTF_16LE), (0, UTF_16BE)]
        .into_iter()
        .find(|(half, _)| 4 * zeros(*half) > start.len() && zeros(1 - half) == 0);
    let mut decoding = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoding
        .encoding(encoding.map(|(_, encoding)| encoding))
        .utf8_passthru(true)
        .strip_bom(true)
        .bom_override(true);
    let mut stream =
        LineFeeds { inner: decoding.build(Cursor::new(start).chain(rest)), after_return: false };
    let mut sample = Vec::new();
    stream.by_ref().take(HEADER_BYTES).read_to_end(&mut sample)?;
    let sample: std::sync::Arc<[u8]> = sample.into();
    let mut best: Option<(_, u8, Vec<Record>)> = None;
    for separator in SEPARATORS {
        let mut trial = Text::new(Box::new(Cursor::new(sample.clone())), separator);
        let (mut records, mut record) = (Vec::new(), Record::default());
        while records.len() < HEADER_RECORDS && trial.next(&mut record)? {
            if separator == b',' {
                record.rejoin_brackets();
            }
            records.push(record.clone());
        }
        let Some((at, rank)) = find_header(&records, score) else { continue };
        // With a single column, a comma can only be part of a cell.
        let rank = (rank, separator == b'\t' && records[at].cells.len() == 1);
        if best.as_ref().is_none_or(|(old, ..)| rank > *old) {
            records.truncate(at + 1);
            best = Some((rank, separator, records));
        }
    }
    let (separator, top) = best.map_or((b',', Vec::new()), |(_, separator, top)| (separator, top));
    let mut text = Text::new(Box::new(Cursor::new(sample).chain(stream)), separator);
    for _ in &top {
        text.next(&mut Record::default())?;
    }
    Ok((top, text))
}

impl Text {
    fn new(input: Box<dyn Read + Send>, separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .terminator(csv::Terminator::Any(b'\n'));
        Self {
            reader: builder.from_reader(Box::new(input.chain(END))),
            separator,
            bytes: csv::ByteRecord::new(),
        }
    }

    pub fn next(&mut self, record: &mut Record) -> io::Result<bool> {
        if !self.reader.read_byte_record(&mut self.bytes)? || self.bytes.as_slice() == b"\x04" {
            return Ok(false);
        }
        // The reader's own position for a record is that of the blank lines before it.
        let breaks = self.bytes.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        let ended = usize::from(!self.bytes.as_slice().ends_with(END));
        record.line =
            (self.reader.position().line() as usize).saturating_sub(breaks + ended).max(1);
        record.quoted_empty = self.bytes.as_slice().is_empty();
        if self.bytes.as_slice().contains(&b'"') {
            self.rejoin_quotes();
        }
        record.cells.resize(self.bytes.len(), String::new());
        for (cell, bytes) in record.cells.iter_mut().zip(&self.bytes) {
            match std::str::from_utf8(bytes) {
                Ok(text) => tidy(text).clone_into(cell),
                Err(_) => tidy(&WINDOWS_1252.decode_without_bom_handling(bytes).0).clone_into(cell),
            }
        }
        Ok(true)
    }

    /// A space before its opening quote, as in `1, "a, b"`, lets the parser split a cell.
    fn rejoin_quotes(&mut self) {
        let (cells, mut joined): (Vec<&[u8]>, Vec<Vec<u8>>) =
            (self.bytes.iter().collect(), Vec::new());
        let mut rest = &cells[..];
        while let Some(first) = rest.first() {
            let closes = |cell: &&[u8]| cell.trim_ascii_end().ends_with(b"\"");
            let opens = first.starts_with(b" ") && first.trim_ascii().starts_with(b"\"");
            let last = if opens { rest.iter().position(closes).unwrap_or(0) } else { 0 };
            joined.push(rest[..=last].join(&self.separator));
            rest = &rest[last + 1..];
        }
        self.bytes = joined.into();
    }
}

/// Turns each CRLF or lone CR into a line feed.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.inner.read(buffer)?;
            if !self.after_return && !buffer[..count].contains(&b'\r') {
                return Ok(count);
            }
            let mut kept = 0;
            for at in 0..count {
                let byte = buffer[at];
                let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
                if !(after_return && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
