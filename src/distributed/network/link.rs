//! A connection as timely sees it: one that never fails.
//!
//! Timely's threads panic on any error, and on a stream that stops without its end mark. So what cannot be written
//! is dropped, only whole messages are read, and a stream that breaks gets the end mark. The [`Watch`] is told.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::net::Shutdown;
use std::sync::Arc;

use socket2::Socket;
use timely::communication::allocator::zero_copy::stream::Stream;

use super::watch::Watch;

/// Timely's `MessageHeader` is six big-endian words, of which the fifth is the length of the body. A header of
/// zeros is the end mark.
type Header = [[u8; 8]; 6];
const LENGTH_FIELD: usize = 4;

/// A socket that several threads use.
struct Shared(Arc<Socket>);

impl Read for Shared {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(bytes)
    }
}

pub(super) struct Link {
    socket: BufReader<Shared>,
    peer: usize,
    watch: Arc<Watch>,
    /// The message that timely is reading.
    message: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Link {
    pub fn new(socket: Arc<Socket>, peer: usize, watch: &Arc<Watch>) -> Self {
        let socket = BufReader::new(Shared(socket));
        Self { socket, peer, watch: Arc::clone(watch), message: Cursor::default(), has_ended: false }
    }

    fn socket(&self) -> &Arc<Socket> {
        &self.socket.get_ref().0
    }

    fn receive_message(&mut self) -> io::Result<()> {
        let mut header = Header::default();
        self.socket.read_exact(header.as_flattened_mut())?;
        let length = u64::from_be_bytes(header[LENGTH_FIELD]) as usize;
        self.has_ended = length == 0;
        self.message.set_position(0);
        let message = self.message.get_mut();
        message.resize(size_of::<Header>() + length, 0);
        let (head, body) = message.split_at_mut(size_of::<Header>());
        head.copy_from_slice(header.as_flattened());
        self.socket.read_exact(body)
    }
}

impl Read for Link {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.message.fill_buf()?.is_empty() && !self.has_ended && self.receive_message().is_err() {
            self.watch.note_broken(self.peer);
            (self.message, self.has_ended) = (Cursor::new(vec![0; size_of::<Header>()]), true);
        }
        self.message.read(bytes)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (&**self.socket()).write_all(bytes).is_err() {
            self.watch.note_broken(self.peer);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(Arc::clone(self.socket()), self.peer, &self.watch))
    }

    /// Timely only asks for a socket that blocks, and this one does.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket().shutdown(how).or(Ok(()))
    }
}
