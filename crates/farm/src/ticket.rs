//! The name of one sending of a job.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `SENDER.ROUTE.NUMBER`, which ends each subject that is about the job. None is ever used twice, so
/// nothing that comes late can be taken for a later sending's.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Ticket(String);

/// 64 random bits, in hexadecimal.
pub fn random_id() -> String {
    format!("{:016x}", getrandom::u64().expect("the system has random numbers"))
}

impl Ticket {
    /// `queue` is `SENDER.ROUTE`.
    pub(crate) fn new(queue: &str) -> Self {
        Self(format!("{queue}.{}", random_id()))
    }

    pub(crate) fn queue(&self) -> &str {
        self.split().0
    }

    /// Hexadecimal digits that no other has, which may go in a file's name.
    pub fn number(&self) -> &str {
        self.split().1
    }

    fn split(&self) -> (&str, &str) {
        self.0.rsplit_once('.').unwrap_or_default()
    }
}

impl FromStr for Ticket {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_id = |it: &str| it.len() == 16 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_ticket = text.split('.').map(is_id).eq([true; 3]);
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
