//! The `.aut` format, in the dialects of CADP, mCRL2 and LTSmin.
//!
//! The text arrives in blocks of whole lines. Each block is cut into chunks, which are parsed in parallel
//! against the labels known so far. Their new labels and their faults are then taken in file order, so
//! nothing depends on how the text was cut.

mod chunk;
mod line;
mod shortcut;
mod spellings;
mod write;

use super::input::{CHUNK_BYTES, Input};
use super::parallel;
use super::rows::{Batch, RowsBuilder};
use super::text::{Fault, line_end, lines, unquote};
use super::{Explicit, LabelId, MAX_TRANSITIONS, ReadOptions};
use crate::limits::Limits;
use crate::message::{Message, Result};
use chunk::Chunk;
use line::{Header, is_blank, parse_header, too_many_transitions};
use spellings::Spellings;

pub use write::write_aut;

/// The length of `(0,a,0)` with its line feed.
const SHORTEST_LINE: u64 = 8;

/// Reads the file that messages call `name`.
pub(super) fn read(name: &str, input: Input<'_>, options: &ReadOptions) -> Result<Explicit> {
    let size = input.size();
    let mut reader = Reader { name, size, limits: &options.limits, line: 1, body: None };
    input.for_each_block(name, |block| reader.read_block(block))?;
    let Some(Body { header, cut_off, entries, spellings, rows, .. }) = reader.body else {
        return Err(Message::error(format!("{name} is empty"))
            .help("an .aut file starts with `des (initial state, transitions, states)`")
            .into());
    };
    if entries < header.transitions {
        let title = format!(
            "the file is cut off: it ends at line {} after {entries} of the {} transitions that its header declares",
            reader.line - 1,
            header.transitions
        );
        let message =
            Message::error(title).help("write the file again, or correct the second number in its header");
        return Err(Fault::whole(&cut_off.text, message).at(name, cut_off.line));
    }
    let rows = rows.finish(header.initial, header.states, &options.limits)?;
    Explicit::assemble(rows, spellings.iter().map(unquote), options)
}

struct Reader<'a> {
    name: &'a str,
    /// The length of the text, if that is known.
    size: Option<u64>,
    limits: &'a Limits,
    /// The number of the next line.
    line: usize,
    /// Absent until the header is met.
    body: Option<Body>,
}

/// The header's own line, to show if the file ends too soon.
struct HeaderLine {
    text: Vec<u8>,
    line: usize,
}

struct Body {
    header: Header,
    cut_off: HeaderLine,
    /// The lines after the header that are not blank.
    entries: u64,
    spellings: Spellings,
    rows: RowsBuilder,
    chunks: Vec<Chunk>,
}

impl Reader<'_> {
    fn read_block(&mut self, mut block: &[u8]) -> Result<()> {
        while self.body.is_none() && !block.is_empty() {
            let line;
            (line, block) = block.split_at(line_end(block, 0));
            if !is_blank(line) {
                self.body = Some(self.start_body(line)?);
            }
            self.line += 1;
            self.limits.progress.fetch_add(line.len() as u64, std::sync::atomic::Ordering::Relaxed);
        }
        self.limits.poll(0)?;
        let Some(body) = &mut self.body else { return Ok(()) };

        let texts: Vec<&[u8]> = std::iter::from_fn(|| block.split_off(..line_end(block, CHUNK_BYTES)))
            .take_while(|text| !text.is_empty())
            .collect();
        body.chunks.resize_with(texts.len().max(body.chunks.len()), Chunk::default);
        parallel::try_for_each(body.chunks.iter_mut().zip(&texts), |(chunk, text)| {
            chunk.parse(text, body.header.states, &body.spellings);
            self.limits.poll(text.len() as u64)
        })?;

        let known = body.spellings.count();
        let mut renumberings = Vec::with_capacity(texts.len());
        for (chunk, text) in body.chunks.iter_mut().zip(&texts) {
            let room = body.header.transitions - body.entries;
            if chunk.entries > room {
                let (offset, fault) = surplus(text, room, body.header);
                return Err(fault.at(self.name, self.line + offset));
            }
            self.line += chunk.lines;
            body.entries += chunk.entries;
            if let Some(fault) = chunk.fault.take() {
                return Err(fault.at(self.name, self.line));
            }
            let fresh: Vec<LabelId> = chunk.fresh.iter().map(|text| body.spellings.intern(text)).collect();
            renumberings.push(fresh);
        }

        let unsettled = body.chunks.iter_mut().zip(renumberings).filter(|(_, fresh)| !fresh.is_empty());
        parallel::for_each(unsettled, |(chunk, fresh)| {
            chunk.batch.relabel(|label| label.index().checked_sub(known).map_or(label, |at| fresh[at]));
        });
        let batches: Vec<&Batch> = body.chunks[..texts.len()].iter().map(|chunk| &chunk.batch).collect();
        if body.rows.len() as u64 + batches.iter().map(|batch| batch.len() as u64).sum::<u64>()
            > MAX_TRANSITIONS
        {
            return Err(too_many_transitions().into());
        }
        body.rows.append(&batches)
    }

    fn start_body(&self, line: &[u8]) -> Result<Body> {
        let header = parse_header(line).map_err(|fault| fault.at(self.name, self.line))?;
        // The header is believed only as far as the size of the file bears it out.
        let transitions = header.transitions.min(self.size.unwrap_or(0) / SHORTEST_LINE + 1);
        if transitions > MAX_TRANSITIONS {
            return Err(Fault::whole(line, too_many_transitions()).at(self.name, self.line));
        }
        Ok(Body {
            header,
            cut_off: HeaderLine { text: line.to_vec(), line: self.line },
            entries: 0,
            spellings: Spellings::default(),
            rows: RowsBuilder::expecting(header.states.min(transitions + 1) as usize, transitions as usize),
            chunks: Vec::new(),
        })
    }
}

/// The fault of the entry in `text` that follows the `room` allowed ones, and how many lines precede it.
fn surplus(text: &[u8], room: u64, header: Header) -> (usize, Fault) {
    let mut entries = lines(text).enumerate().filter(|(_, line)| !is_blank(line));
    let (offset, line) = entries.nth(room as usize).unwrap_or_default();
    let title =
        format!("the file has more transitions than the {} that its header declares", header.transitions);
    let message = Message::error(title).help("the header is `des (initial state, transitions, states)`");
    (offset, Fault::whole(line, message))
}
