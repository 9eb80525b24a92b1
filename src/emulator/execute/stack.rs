//! The reconvergence stack: which of a warp's threads run, and where the others wait.

use crate::emulator::lanes::Mask;
use crate::emulator::program::Meeting;

/// Far more than the deepest recursion that local memory has room for.
const MAX_DEPTH: usize = 1 << 18;

struct Entry {
    meeting: Meeting,
    lanes: Mask,
    next: u32,
}

#[derive(Default)]
pub(in crate::emulator) struct Stack {
    /// The index of the operation that the active threads execute next.
    pub next: u32,
    pub active: Mask,
    /// The threads that have not exited.
    alive: Mask,
    entries: Vec<Entry>,
}

impl Stack {
    pub fn start(&mut self, lanes: Mask) {
        self.entries.clear();
        (self.next, self.active, self.alive) = (0, lanes, lanes);
    }

    /// Whether there was room.
    #[must_use]
    pub fn push(&mut self, meeting: Meeting, lanes: Mask, next: u32) -> bool {
        self.entries.push(Entry { meeting, lanes, next });
        self.entries.len() <= MAX_DEPTH
    }

    /// Sends some of the active threads to `target`. They run first, and the others wait.
    #[must_use]
    pub fn branch(&mut self, lanes: Mask, target: u32) -> bool {
        let has_room = lanes == self.active || self.push(Meeting::Divergence, self.active & !lanes, self.next);
        (self.active, self.next) = (lanes, target);
        has_room
    }

    /// Makes threads wait at the nearest meeting of a kind, and says whether there is one.
    #[must_use]
    pub fn leave(&mut self, meeting: Meeting, lanes: Mask) -> bool {
        for entry in self.entries.iter_mut().rev() {
            if entry.meeting == meeting {
                self.active &= !lanes;
                return true;
            }
            if entry.meeting == Meeting::Return && meeting != Meeting::LongJump {
                break;
            }
            entry.lanes &= !lanes;
        }
        false
    }

    pub fn exit(&mut self, lanes: Mask) {
        self.alive &= !lanes;
        self.active &= !lanes;
    }

    /// If no thread is active, resumes those that have waited the least long. It says whether any is left.
    #[inline]
    pub fn resume(&mut self) -> bool {
        while self.active == 0 {
            let Some(entry) = self.entries.pop() else { return false };
            (self.active, self.next) = (entry.lanes & self.alive, entry.next);
        }
        true
    }
}
