//! The file of `--hosts`: a line for each worker, in the order of their ranks.

use std::net::{IpAddr, Ipv6Addr};
use std::path::Path;

use evaluator::distributed::Address;
use evaluator::{Location, Message, Result};

use crate::cli::files;

/// The port of a host's first worker, if its line has none. Its next worker gets the next port.
const FIRST_PORT: u16 = 7400;

const FORM: &str = "a line is HOST or HOST:PORT, such as `node1`, `10.0.0.1:7400` or `[fd00::1]:7400`";

#[derive(Clone, PartialEq)]
pub struct Host {
    /// In lower case.
    pub name: String,
    pub port: u16,
}

impl From<Host> for Address {
    fn from(Host { name, port }: Host) -> Self {
        Self::Tcp { host: name, port }
    }
}

pub fn read(path: &Path) -> Result<Vec<Host>, Box<Message>> {
    files::require(path, "hosts file")?;
    let file = path.display().to_string();
    let bytes = std::fs::read(path).map_err(|error| files::unreadable(path, &error))?;
    if bytes.contains(&0) {
        return Err(Message::error(format!("`{file}` is not plain text")).help("save it as UTF-8").into());
    }
    let mut hosts = Vec::new();
    for (line, number) in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().zip(1..) {
        let entry = line.split('#').next().unwrap_or_default().trim();
        let start = line.len() - line.trim_start().len();
        let place = || Location {
            file: file.clone(),
            line: number,
            lines: line.to_owned(),
            highlight: start..start + entry.len(),
        };
        if !entry.is_empty() {
            hosts.push(parse(entry, &hosts).map_err(|message| message.at(place()))?);
        }
    }
    if hosts.is_empty() {
        return Err(Message::error(format!("`{file}` lists no host")).help(FORM).into());
    }
    Ok(hosts)
}

fn parse(entry: &str, earlier: &[Host]) -> Result<Host, Box<Message>> {
    let error = |title: &str, help: &str| Box::new(Message::error(title).help(help));
    if entry.contains(char::is_whitespace) {
        return Err(error(
            "expected one host on this line",
            "for several workers on a host, repeat its line",
        ));
    }
    let (name, port) = match entry.rsplit_once(':') {
        Some((name, port)) if !entry.ends_with(']') && entry.parse::<Ipv6Addr>().is_err() => {
            (name, Some(port))
        }
        _ => (entry, None),
    };
    let name = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(name).to_lowercase();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    match name.parse::<IpAddr>() {
        Ok(address) if address.is_unspecified() => {
            return Err(error(
                "this stands for every address of a host",
                "give the one that the others call",
            ));
        }
        Err(_) if !is_name => return Err(error("expected the name or the address of a host", FORM)),
        _ => {}
    }
    let port = match port {
        Some(port) => port.parse().ok().filter(|&port| port > 0),
        None => (FIRST_PORT..=u16::MAX).nth(earlier.iter().filter(|other| other.name == name).count()),
    };
    let host = Host { name, port: port.ok_or_else(|| error("expected a port from 1 to 65535", FORM))? };
    match earlier.iter().position(|other| *other == host) {
        Some(rank) => {
            let title = format!("worker {rank} already has the address {}", Address::from(host));
            Err(error(&title, "give each worker of a host its own port, or leave out all their ports"))
        }
        None => Ok(host),
    }
}
