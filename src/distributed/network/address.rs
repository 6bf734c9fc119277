//! Where a worker listens, and the sockets to and from there.

use std::net::ToSocketAddrs;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

use socket2::{SockAddr, Socket, Type};

/// How many connections may wait to be accepted.
const BACKLOG: i32 = 1024;

/// An attempt to connect is given up after this long, so that the next one finds a host that has come up since.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// Where a worker listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// `host` is a name, or an IP address without brackets.
    Tcp { host: String, port: u16 },
    /// The path of a Unix socket, which must not exist yet. It is removed once the workers are connected.
    Unix(PathBuf),
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(f, "{host}:{port}"),
            Self::Unix(path) => write!(f, "{}", path.display()),
        }
    }
}

/// A listening socket that does not block.
pub(super) struct Listener<'a> {
    pub socket: Socket,
    address: &'a Address,
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        if let Address::Unix(path) = self.address {
            let _ = std::fs::remove_file(path);
        }
    }
}

impl Address {
    pub(super) fn listen(&self) -> io::Result<Listener<'_>> {
        let socket = self.open(|socket, address| {
            if address.as_socket().is_some_and(|address| address.ip().to_canonical().is_unspecified()) {
                return Err(io::Error::other("it stands for every address of the host"));
            }
            // The port of a run that has just ended is free to use.
            socket.set_reuse_address(true)?;
            socket.bind(address)?;
            socket.listen(BACKLOG)?;
            socket.set_nonblocking(true)
        })?;
        Ok(Listener { socket, address: self })
    }

    pub(super) fn connect(&self) -> io::Result<Socket> {
        self.open(|socket, address| {
            if address.is_unix() {
                return socket.connect(address);
            }
            socket.connect_timeout(address, CONNECT_TIMEOUT)?;
            // If nobody listens on a local port yet, TCP may pick that port for this end, and connect it to itself.
            if socket.local_addr()? == *address {
                socket.set_linger(Some(Duration::ZERO))?;
                return Err(io::ErrorKind::ConnectionRefused.into());
            }
            Ok(())
        })
    }

    /// A socket for the first of the host's addresses on which `prepare` succeeds.
    fn open(&self, prepare: impl Fn(&Socket, &SockAddr) -> io::Result<()>) -> io::Result<Socket> {
        let addresses: Vec<SockAddr> = match self {
            Self::Tcp { host, port } => (host.as_str(), *port).to_socket_addrs()?.map(Into::into).collect(),
            Self::Unix(path) => vec![SockAddr::unix(path)?],
        };
        let mut failure = io::ErrorKind::AddrNotAvailable.into();
        for address in addresses {
            let socket = Socket::new(address.domain(), Type::STREAM, None);
            match socket.and_then(|socket| prepare(&socket, &address).map(|()| socket)) {
                Ok(socket) => return Ok(socket),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

/// Makes a connection block, and send at once. On Linux, it breaks if what it sends is not received for `patience`.
pub(super) fn configure(socket: &Socket, patience: Duration) -> io::Result<()> {
    socket.set_nonblocking(false)?;
    socket.set_read_timeout(None)?;
    if !socket.local_addr()?.is_unix() {
        socket.set_tcp_nodelay(true)?;
        #[cfg(target_os = "linux")]
        socket.set_tcp_user_timeout(Some(patience.min(Duration::from_millis(i32::MAX as u64))))?;
    }
    Ok(())
}
