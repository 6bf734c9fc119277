//! Mutual challenge and response, with HMAC-SHA256. A connection carries nothing else until both ends have passed.
//!
//! 1. The listener sends [`PROTOCOL`] and a nonce.
//! 2. The caller sends its rank, a nonce and its proof.
//! 3. The listener checks that proof. It sends its own, and then its [`Terms`].
//!
//! A proof covers the role of its sender, both ranks and both nonces. So it is of no use on another connection, or
//! in the other direction. Every version of the program must keep these steps, to be able to name the difference.

use std::io::{self, Read, Write};
use std::mem::MaybeUninit;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use socket2::Socket;

use super::JoinOptions;

const PROTOCOL: [u8; 16] = *b"evaluator worker";
const VERSION: &str = concat!("evaluator version ", env!("CARGO_PKG_VERSION"), "+", env!("SOURCE_DIGEST"));

type Nonce = [u8; 32];
type Proof = [u8; 32];

/// The size of step 2.
const RESPONSE_BYTES: usize = size_of::<u64>() + size_of::<Nonce>() + size_of::<Proof>();

/// What must be equal on all workers before they can exchange packets: names, each with its value.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Terms(Vec<(String, String)>);

impl Terms {
    pub fn of(options: &JoinOptions) -> Self {
        let terms = [
            ("version", VERSION.to_owned()),
            (
                "kind of machine",
                format!("{} bits, little-endian: {}", usize::BITS, cfg!(target_endian = "little")),
            ),
            ("number of workers", options.addresses.len().to_string()),
            ("silence timeout", format!("{:?}", options.silence_timeout)),
        ];
        Self(terms.map(|(name, value)| (name.to_owned(), value)).into())
    }

    /// The name of the first term that differs, with its value here and in `other`.
    pub fn difference(&self, other: &Self) -> Option<[String; 3]> {
        let ((name, own), (_, other)) = self.0.iter().zip(&other.0).find(|(own, other)| own != other)?;
        Some([name, own, other].map(String::clone))
    }
}

#[derive(Clone, Copy)]
enum Role {
    Caller,
    Listener,
}

/// What the proofs of one connection are about. Both arrays are indexed by [`Role`].
struct Transcript {
    ranks: [u64; 2],
    nonces: [Nonce; 2],
}

impl Transcript {
    fn mac(&self, role: Role, secret: &[u8]) -> Hmac<Sha256> {
        let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
        mac.chain_update(PROTOCOL)
            .chain_update([role as u8])
            .chain_update(self.ranks.map(u64::to_le_bytes).as_flattened())
            .chain_update(self.nonces.as_flattened())
    }

    fn prove(&self, role: Role, secret: &[u8]) -> Proof {
        self.mac(role, secret).finalize().into_bytes().into()
    }

    /// Compares in constant time.
    fn verify(&self, role: Role, secret: &[u8], proof: Proof) -> io::Result<()> {
        self.mac(role, secret).verify_slice(&proof).map_err(|_| wrong_secret())
    }
}

/// The caller's side, on a connection to the worker `peer`.
pub(super) fn call(mut socket: &Socket, peer: usize, options: &JoinOptions) -> io::Result<Terms> {
    if receive(socket)? != PROTOCOL {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "another program listens there"));
    }
    let (rank, nonce) = (options.rank as u64, nonce()?);
    let transcript = Transcript { ranks: [rank, peer as u64], nonces: [nonce, receive(socket)?] };
    let proof = transcript.prove(Role::Caller, &options.secret);
    socket.write_all(&[&rank.to_le_bytes()[..], &nonce, &proof].concat())?;
    let refused = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => wrong_secret(),
        _ => error,
    };
    transcript.verify(Role::Listener, &options.secret, receive(socket).map_err(refused)?)?;
    let length = u16::from_le_bytes(receive(socket)?);
    Ok(serde_json::from_reader(socket.take(length.into()))?)
}

/// The listener's side. It never waits for the caller, who may be anybody.
pub(super) struct Challenge {
    socket: Socket,
    nonce: Nonce,
}

impl Challenge {
    pub fn send(mut socket: Socket) -> io::Result<Self> {
        let nonce = nonce()?;
        socket.set_nonblocking(true)?;
        socket.write_all(&[&PROTOCOL[..], &nonce].concat())?;
        Ok(Self { socket, nonce })
    }

    /// Whether the caller has sent its whole response, or has gone.
    pub fn is_over(&self) -> bool {
        match self.socket.peek(&mut [MaybeUninit::uninit(); RESPONSE_BYTES]) {
            Ok(count) => count == 0 || count == RESPONSE_BYTES,
            Err(error) => error.kind() != io::ErrorKind::WouldBlock,
        }
    }

    /// Returns the caller's rank and the connection, if the response is right.
    pub fn finish(self, options: &JoinOptions) -> io::Result<(usize, Socket)> {
        let Self { mut socket, nonce } = self;
        let peer = u64::from_le_bytes(receive(&socket)?);
        let transcript =
            Transcript { ranks: [peer, options.rank as u64], nonces: [receive(&socket)?, nonce] };
        transcript.verify(Role::Caller, &options.secret, receive(&socket)?)?;
        let proof = transcript.prove(Role::Listener, &options.secret);
        let terms = serde_json::to_vec(&Terms::of(options))?;
        socket.write_all(&[&proof[..], &(terms.len() as u16).to_le_bytes(), &terms].concat())?;
        Ok((peer as usize, socket))
    }
}

fn nonce() -> io::Result<Nonce> {
    let mut nonce = Nonce::default();
    getrandom::fill(&mut nonce).map_err(io::Error::other)?;
    Ok(nonce)
}

fn receive<const N: usize>(mut socket: &Socket) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    socket.read_exact(&mut bytes).map(|()| bytes)
}

fn wrong_secret() -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, "the worker there has another secret, or another rank")
}
