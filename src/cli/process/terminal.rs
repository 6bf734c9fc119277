//! Standard output and standard error. Colour is for terminals, and `NO_COLOR` turns it off.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use evaluator::Message;
use indicatif::ProgressBar;

/// After something is printed the bar stays away this long, so that it does not flicker between the parts of a report.
const PAUSE: Duration = Duration::from_millis(300);

struct Screen {
    bar: Option<ProgressBar>,
    last_printed: Option<Instant>,
}

/// Whoever prints holds the lock, so that text and the bar never mix.
static SCREEN: Mutex<Screen> = Mutex::new(Screen { bar: None, last_printed: None });

static FAILED: AtomicBool = AtomicBool::new(false);

static MUTED: AtomicBool = AtomicBool::new(false);

/// From now on, only [`eprint_despite_muting`] prints anything.
pub fn mute() {
    MUTED.store(true, Relaxed);
}

pub(super) fn eprint_despite_muting(text: &str) {
    let _ = io::stderr().write_all(for_stream(&io::stderr(), text).as_bytes());
}

/// Prints styled lines on standard output.
pub fn print(text: &str) {
    print_exactly(for_stream(&io::stdout(), text).as_bytes());
}

/// Prints on standard output, and adds and strips nothing.
pub fn print_exactly(bytes: &[u8]) {
    if let Err(error) = write(io::stdout(), bytes) {
        output_failed(&error);
    }
}

/// Records and reports an error on standard output. A closed pipe does not count as one.
pub fn output_failed(error: &io::Error) {
    if error.kind() != io::ErrorKind::BrokenPipe && !FAILED.swap(true, Relaxed) {
        print_message(&Message::error(format!("cannot write to standard output: {error}")));
    }
}

/// Whether something that was printed has been lost.
pub fn has_failed() -> bool {
    FAILED.load(Relaxed)
}

/// Prints styled lines on standard error.
pub fn eprint(text: &str) {
    let _ = write(io::stderr(), for_stream(&io::stderr(), text).as_bytes());
}

/// Prints an error or a warning.
pub fn print_message(message: &Message) {
    eprint(&message.render(true));
}

/// `text` without styles.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// Lets `draw` create or update the progress bar, unless someone is printing or has just done so.
pub(super) fn with_progress_bar(draw: impl FnOnce(&mut Option<ProgressBar>)) {
    if !MUTED.load(Relaxed)
        && let Ok(mut screen) = SCREEN.try_lock()
        && screen.last_printed.is_none_or(|moment| moment.elapsed() >= PAUSE)
    {
        draw(&mut screen.bar);
    }
}

pub(super) fn remove_progress_bar() {
    with_progress_bar(clear);
}

fn clear(bar: &mut Option<ProgressBar>) {
    if let Some(bar) = bar.take() {
        bar.finish_and_clear();
    }
}

fn for_stream(stream: &impl RawStream, text: &str) -> String {
    let text = if AutoStream::choice(stream) == ColorChoice::Never { plain(text) } else { text.to_owned() };
    text + "\n"
}

fn write(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    if MUTED.load(Relaxed) {
        return Ok(());
    }
    let mut screen = super::lock(&SCREEN);
    clear(&mut screen.bar);
    screen.last_printed = Some(Instant::now());
    stream.write_all(bytes)?;
    stream.flush()
}
