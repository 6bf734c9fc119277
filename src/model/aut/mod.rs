//! The `.aut` format, in the dialects of CADP, mCRL2 and LTSmin.
//!
//! The text arrives in *blocks* of whole lines. Each block is cut into *chunks*, which are parsed in parallel. A chunk
//! looks its labels up among those of earlier blocks, and lists the others as new. Then the new labels and the errors
//! of the chunks are merged in file order. So the result does not depend on how the text was cut.
//!
//! A label's *spelling* is its text as the file has it, with blanks and quotes. Each distinct spelling is parsed once.
//! The time is linear in the size of the file.

mod choices;
mod chunk;
pub(super) mod distribution;
mod line;
mod spellings;
mod window;
mod write;

use super::file::input::{CHUNK_BYTES, Input};
use super::file::text::{LineError, line_end, lines, unquote};
use crate::base::limits::Limits;
use crate::base::message::{Error, Message, Result};
use crate::base::parallel;
use crate::state_space::explicit::{RowsBuilder, TransitionBatch, check_count};
use crate::state_space::{Explicit, ReadOptions};
use chunk::Chunk;
use line::{HEADER_FORM, Header, is_blank, parse_header};
use spellings::Spellings;

pub(crate) use choices::{ChoiceLines, decimal_fraction, fraction};
pub use write::write_aut;

/// The length of `(0,a,0)` with its line feed.
const SHORTEST_LINE: u64 = 8;

/// Reads the file that messages call `name`.
pub(super) fn read(name: &str, input: Input<'_>, options: &ReadOptions) -> Result<Explicit> {
    let (size, limits) = (input.size(), &options.limits);
    let (mut body, mut line_number) = (None, 0);
    input.for_each_block(name, |mut block| {
        let mut skipped = 0;
        while body.is_none() && !block.is_empty() {
            let line;
            (line, block) = block.split_at(line_end(block, 0));
            (line_number, skipped) = (line_number + 1, skipped + line.len());
            if !is_blank(line) {
                let reader = AutReader::new(name, line, line_number, size);
                body = Some(reader.map_err(|error| error.at(name, line_number))?);
            }
        }
        limits.poll(skipped as u64)?;
        body.as_mut().map_or(Ok(()), |body| body.read_block(block, limits))
    })?;
    body.ok_or_else(|| Message::error(format!("{name} is empty")).help(HEADER_FORM))?.finish(options)
}

/// The lines after the header, as far as they have been read.
struct AutReader<'a> {
    name: &'a str,
    header: Header,
    /// The header's line and its number, to show if the file ends too soon.
    header_line: (Vec<u8>, usize),
    /// The lines of the file, and how many of them are transitions.
    lines: usize,
    entries: u64,
    spellings: Spellings,
    rows: RowsBuilder,
    chunks: Vec<Chunk>,
}

impl<'a> AutReader<'a> {
    /// Starts after the header `line`, which has the given `number` in a file of `size` bytes.
    fn new(name: &'a str, line: &[u8], number: usize, size: Option<u64>) -> Result<Self, LineError> {
        let header = parse_header(line)?;
        // A wrong header must not reserve memory for more transitions than a file of this size can hold.
        let transitions = header.transitions.min(size.unwrap_or(0) / SHORTEST_LINE);
        check_count(transitions).map_err(|title| LineError::whole(line, Message::error(title)))?;
        Ok(Self {
            name,
            header_line: (line.to_vec(), number),
            lines: number,
            entries: 0,
            spellings: Spellings::default(),
            rows: RowsBuilder::expecting(header.states.min(transitions + 1) as usize, transitions as usize),
            chunks: Vec::new(),
            header,
        })
    }

    fn read_block(&mut self, mut block: &[u8], limits: &Limits) -> Result<()> {
        let texts = std::iter::from_fn(|| block.split_off(..line_end(block, CHUNK_BYTES)));
        let texts: Vec<&[u8]> = texts.take_while(|text| !text.is_empty()).collect();
        self.chunks.resize_with(texts.len().max(self.chunks.len()), Chunk::default);
        let chunks = &mut self.chunks[..texts.len()];
        parallel::try_for_each(chunks.iter_mut().zip(&texts), |(chunk, text)| {
            chunk.parse(text, self.header.states, &self.spellings);
            limits.poll(text.len() as u64)
        })?;

        let known = self.spellings.list.count();
        let mut renumberings = Vec::new();
        for (chunk, text) in chunks.iter_mut().zip(&texts) {
            let room = self.header.transitions - self.entries;
            if chunk.entries > room {
                let (offset, error) = surplus(text, room, &self.header);
                return Err(error.at(self.name, self.lines + offset + 1));
            }
            (self.lines, self.entries) = (self.lines + chunk.lines, self.entries + chunk.entries);
            if let Some(error) = chunk.error.take() {
                return Err(error.at(self.name, self.lines + 1));
            }
            if chunk.fresh.list.count() > 0 {
                limits.poll(0)?;
                renumberings.push((&mut chunk.batch, self.spellings.absorb(&chunk.fresh)));
            }
        }
        parallel::for_each(renumberings, |(batch, fresh)| {
            batch.relabel(|label| label.index().checked_sub(known).map_or(label, |at| fresh[at]));
        });
        let batches: Vec<&TransitionBatch> = chunks.iter().map(|chunk| &chunk.batch).collect();
        self.rows.append(&batches)
    }

    fn finish(self, options: &ReadOptions) -> Result<Explicit> {
        if self.entries < self.header.transitions {
            return Err(self.cut_off());
        }
        drop(self.chunks);
        let Header { initial, distribution, states, .. } = self.header;
        let (possible, weights) = distribution::support(&distribution);
        let initial = if possible.is_empty() { vec![initial] } else { possible };
        let mut rows = self.rows.finish(initial, states, &options.limits)?;
        (rows.has_choices, rows.initial_weights) =
            (!weights.is_empty(), (weights.len() > 1).then_some(weights));
        let spellings = self.spellings.into_list();
        match distribution::number_choices(&mut rows, spellings.iter(), &options.limits)? {
            Some(texts) => Explicit::assemble(rows, texts.iter().map(String::as_str), options),
            None => Explicit::assemble(rows, spellings.iter().map(unquote), options),
        }
    }

    fn cut_off(&self) -> Error {
        let title = format!(
            "the file is cut off: it ends at line {}, after {} of the {} transitions that its header declares",
            self.lines, self.entries, self.header.transitions
        );
        let advice = "write the file again, or correct the second number in its header";
        let (line, number) = &self.header_line;
        LineError::whole(line, Message::error(title).help(advice)).at(self.name, *number)
    }
}

/// The first transition in `text` beyond the `room` that the header leaves: how many lines precede it, and its error.
fn surplus(text: &[u8], room: u64, header: &Header) -> (usize, LineError) {
    let mut entries = lines(text).enumerate().filter(|(_, line)| !is_blank(line));
    let (offset, line) = entries.nth(room as usize).unwrap_or_default();
    let title =
        format!("the file has more transitions than the {} that its header declares", header.transitions);
    (offset, LineError::whole(line, Message::error(title).help(HEADER_FORM)))
}
