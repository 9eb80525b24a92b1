//! Runs a program: `grid` spreads blocks over the host's threads, `block` takes turns among warps, and `warp` steps.

mod access;
mod barrier;
mod block;
mod format;
mod grid;
mod region;
mod services;
mod stack;
mod texture;
mod warp;

pub(super) use barrier::BARRIERS;
pub(super) use block::Scratch;
pub(super) use grid::run;
pub(super) use region::{Place, Served};
pub(super) use warp::Core;

use super::load::Image;
use super::program::Program;
use super::watch::Places;
use super::{Launch, Options};
use crate::vectors::Vectors;

/// What all blocks share.
pub(super) struct Device<'a> {
    pub image: &'a Image<'a>,
    pub program: &'a Program,
    pub launch: &'a Launch,
    pub options: &'a Options<'a>,
    pub places: Places<'a>,
    pub vectors: Vectors,
}
