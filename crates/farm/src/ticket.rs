//! The name of one sending of a job.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Hexadecimal digits, which may go in a subject or a file's name. None is ever used twice, so
/// nothing that comes late can be taken for a later sending's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Ticket(String);

/// 64 random bits, in hexadecimal.
pub fn random_id() -> String {
    format!("{:016x}", getrandom::u64().expect("the system has random numbers"))
}

impl Ticket {
    /// A new one.
    pub fn random() -> Self {
        Self(random_id())
    }

    /// Its digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Ticket {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_ticket = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_ticket.then(|| Self(text.into())).ok_or("that is not a ticket")
    }
}

impl TryFrom<String> for Ticket {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
